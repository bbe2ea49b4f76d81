//! The beans of memory pools and of their managers. Each is made once, and known by its identity from then on.

use std::ffi::c_char;
use std::sync::LazyLock;

use parking_lot::Mutex;
use vm_runtime::library::management::{
    COLLECTOR_INIT, EXTENDED_COLLECTOR, EXTENDED_COLLECTOR_INIT, MANAGER_BEAN, MANAGER_INIT, MEMORY_USAGE_INIT,
    POOL_BEAN, POOL_INIT,
};
use vm_runtime::library::{KnownClass, error};
use vm_runtime::memory::{allocate, collection, strings};
use vm_runtime::{Handle, JavaResult, Loader, Root, Thread, Value, flags};

use super::pools::{Manager, Pool, Usage};

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Pool(Pool),
    Manager(Manager),
}

static BEANS: LazyLock<Mutex<Vec<(Subject, Root)>>> = LazyLock::new(Mutex::default);

fn bean(thread: &Thread, subject: Subject) -> JavaResult<Option<Handle>> {
    let find = |beans: &[(Subject, Root)]| beans.iter().find(|(known, _)| *known == subject)?.1.get(thread);
    if let Some(bean) = find(&BEANS.lock()) {
        return Ok(Some(bean));
    }
    let made = new_bean(thread, subject)?;
    // Of threads that race, all get the first one's.
    let mut beans = BEANS.lock();
    beans.push((subject, Root::new(made)));
    Ok(find(&beans))
}

fn new_bean(thread: &Thread, subject: Subject) -> JavaResult<Handle> {
    match subject {
        Subject::Pool(pool) => {
            // The library takes a negative threshold for one that is not supported.
            let after_collection = if pool == Pool::Heap { 0_i64 } else { -1 };
            let name = strings::new(thread, &pool.name())?;
            POOL_INIT
                .construct(thread, &[name.into(), (pool == Pool::Heap).into(), 0_i64.into(), after_collection.into()])
        }
        Subject::Manager(manager) => {
            let constructor = match manager {
                Manager::Collector { .. } if Loader::boot().load(thread, EXTENDED_COLLECTOR.name)?.is_some() => {
                    &EXTENDED_COLLECTOR_INIT
                }
                Manager::Collector { .. } => &COLLECTOR_INIT,
                _ => &MANAGER_INIT,
            };
            constructor.construct(thread, &[strings::new(thread, &manager.name())?.into()])
        }
    }
}

fn subject_of<T>(thread: &Thread, bean: Handle, pick: impl Fn(Subject) -> Option<T>) -> JavaResult<T> {
    let subject = BEANS.lock().iter().find(|(_, root)| root.object() == Some(bean.object())).map(|pair| pair.0);
    subject.and_then(pick).ok_or_else(|| thread.throw(&error::ILLEGAL_ARGUMENT, "the bean is not one of the VM's"))
}

pub(super) fn pool_of(thread: &Thread, bean: Handle) -> JavaResult<Pool> {
    subject_of(thread, bean, |subject| if let Subject::Pool(pool) = subject { Some(pool) } else { None })
}

fn manager_of(thread: &Thread, bean: Handle) -> JavaResult<Manager> {
    subject_of(thread, bean, |subject| if let Subject::Manager(manager) = subject { Some(manager) } else { None })
}

pub(super) fn milliseconds(duration: std::time::Duration) -> i64 {
    duration.as_millis() as i64
}

/// Whether the collector's bean is that of full collections.
pub(super) fn collector_of(thread: &Thread, bean: Handle) -> JavaResult<bool> {
    Ok(manager_of(thread, bean)? == Manager::Collector { full: true })
}

fn array(thread: &Thread, class: &KnownClass, subjects: impl Iterator<Item = Subject>) -> JavaResult<Handle> {
    allocate::array_of(thread, &*class.load(thread)?, subjects.collect::<Vec<_>>(), |subject| bean(thread, subject))
}

/// With no manager, every pool.
pub(super) fn pools_of(thread: &Thread, manager: Option<Handle>) -> JavaResult<Handle> {
    let manager = manager.map(|bean| manager_of(thread, bean)).transpose()?;
    let pools = Pool::all().into_iter().filter(|&pool| manager.is_none_or(|manager| manager.manages(pool)));
    array(thread, &POOL_BEAN, pools.map(Subject::Pool))
}

/// With no pool, every manager.
pub(super) fn managers_of(thread: &Thread, pool: Option<Handle>) -> JavaResult<Handle> {
    let pool = pool.map(|bean| pool_of(thread, bean)).transpose()?;
    let managers = Manager::all().filter(|manager| pool.is_none_or(|pool| manager.manages(pool)));
    array(thread, &MANAGER_BEAN, managers.map(Subject::Manager))
}

pub(super) fn usage_object(thread: &Thread, usage: Usage) -> JavaResult<Handle> {
    let Usage { initial, used, committed, maximum } = usage;
    let maximum = maximum.map_or(-1, |maximum| maximum.max(committed) as i64);
    MEMORY_USAGE_INIT.construct(thread, &[initial as i64, used as i64, committed as i64, maximum].map(Value::from))
}

pub(super) fn usage(thread: &Thread, pool: Handle) -> JavaResult<Handle> {
    usage_object(thread, pool_of(thread, pool)?.usage())
}

pub(super) fn peak_usage(thread: &Thread, pool: Handle) -> JavaResult<Handle> {
    usage_object(thread, pool_of(thread, pool)?.peak_usage())
}

pub(super) fn usage_after_collection(thread: &Thread, pool: Handle) -> JavaResult<Option<Handle>> {
    pool_of(thread, pool)?.usage_after_collection().map(|usage| usage_object(thread, usage)).transpose()
}

pub(super) fn total_usage(thread: &Thread, of_heap: bool) -> JavaResult<Handle> {
    let pools = Pool::all().into_iter().filter(|&pool| (pool == Pool::Heap) == of_heap);
    usage_object(thread, pools.map(Pool::usage).reduce(Usage::plus).expect("there are pools of both kinds"))
}

/// `jmmExtAttributeInfo`.
#[repr(C)]
pub(super) struct AttributeInfo(*const c_char, u8, *const c_char);

/// A collection has one attribute beyond the standard ones, as in HotSpot.
pub(super) fn describe_collector_attributes(_: &Thread, _bean: usize, info: *mut AttributeInfo) -> JavaResult<i32> {
    // SAFETY: the library passes room for each attribute.
    unsafe { info.write(AttributeInfo(c"GcThreadCount".as_ptr(), b'I', c"The number of collector threads".as_ptr())) };
    Ok(1)
}

/// `jmmGCStat`.
#[repr(C)]
pub(super) struct CollectionReport {
    /// Zero if there has been none.
    number: u64,
    start: i64,
    end: i64,
    before: Option<Handle>,
    after: Option<Handle>,
    attribute_capacity: i32,
    attributes: *mut i64,
    attribute_count: i32,
}

pub(super) fn last_collection(thread: &Thread, collector: Handle, report: *mut CollectionReport) -> JavaResult<()> {
    // SAFETY: the library passes a report whose arrays are local references.
    let report = unsafe { &mut *report };
    let last = collection::last(collector_of(thread, collector)?);
    (report.number, report.attribute_count) = (last.map_or(0, |last| last.number), 1);
    let Some(last) = last else { return Ok(()) };
    (report.start, report.end) = (milliseconds(last.end.saturating_sub(last.details.pause)), milliseconds(last.end));
    for (usages, used) in [(report.before, last.details.used_before), (report.after, last.details.used_after)] {
        for (index, pool) in Pool::all().into_iter().enumerate() {
            let usage = if pool == Pool::Heap { pool.usage().with_used(used) } else { pool.usage() };
            thread.non_null(usages)?.set_element(thread, index, usage_object(thread, usage)?);
        }
    }
    if report.attribute_capacity > 0 {
        // SAFETY: there is room for one `jvalue`.
        unsafe { report.attributes.write(flags::PARALLEL_GC_THREADS.get()) };
    }
    Ok(())
}
