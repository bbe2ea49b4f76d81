//! Threads: their states, times and deadlocks. They are named by `Thread.getId`, and zero is the current one.

use vm_classfile::BasicType;
use vm_runtime::library::management::{THREAD_INFO, THREAD_INFO_INIT};
use vm_runtime::library::{class, error};
use vm_runtime::memory::allocate;
use vm_runtime::thread::safepoint;
use vm_runtime::{Handle, JavaResult, Thread, Value};

use crate::diagnostics::snapshot::{self, Request, Snapshot};
use crate::stack::elements;

const IN_NATIVE_CODE: i32 = 0x0040_0000;
/// For a time that is not measured, and for a thread that is not alive.
const UNAVAILABLE: i64 = -1;
/// The depth of a monitor that C code has entered.
const NO_FRAME: i32 = -1;

fn ids_in(thread: &Thread, array: Handle) -> JavaResult<Vec<i64>> {
    let ids: Vec<i64> = array.to_vec();
    if ids.iter().any(|&id| id <= 0) {
        return Err(thread.throw(&error::ILLEGAL_ARGUMENT, "Invalid thread ID entry"));
    }
    Ok(ids)
}

fn objects(thread: &Thread, objects: impl ExactSizeIterator<Item = Handle>) -> JavaResult<Handle> {
    allocate::array_of(thread, &class::OBJECT, objects, |object| Ok(Some(object)))
}

fn info(thread: &Thread, snapshot: &Snapshot, with_monitors: bool) -> JavaResult<Handle> {
    let positions: Vec<_> = snapshot.frames.iter().map(|frame| (frame.method, frame.bci)).collect();
    // A monitor that the thread has given up to wait in it is not held.
    let is_held = |&(_, object): &(i32, Handle)| with_monitors && Some(object) != snapshot.blocker;
    let in_frames = snapshot.monitors.iter().map(|&(depth, object)| (depth as i32, object));
    let in_no_frame = snapshot.jni_monitors.iter().map(|&object| (NO_FRAME, object));
    let (depths, monitors): (Vec<i32>, Vec<Handle>) = in_frames.chain(in_no_frame).filter(is_held).unzip();
    let arguments: [Value; 12] = [
        snapshot.java_thread.into(),
        (snapshot.status as i32 | if snapshot.is_in_native_code { IN_NATIVE_CODE } else { 0 }).into(),
        snapshot.blocker.into(),
        snapshot.blocker_owner.into(),
        (snapshot.blocked_count as i64).into(),
        UNAVAILABLE.into(),
        (snapshot.waited_count as i64).into(),
        UNAVAILABLE.into(),
        elements::array(thread, &positions)?.into(),
        objects(thread, monitors.into_iter())?.into(),
        allocate::primitive_array(thread, BasicType::Int, &depths)?.into(),
        objects(thread, snapshot.synchronizers.iter().copied())?.into(),
    ];
    THREAD_INFO_INIT.construct(thread, &arguments)
}

/// With no ids, of every thread. A negative depth has no limit.
pub(super) fn dump(
    thread: &Thread,
    ids: Option<Handle>,
    with_monitors: bool,
    with_synchronizers: bool,
    max_depth: i32,
) -> JavaResult<Handle> {
    let ids = ids.map(|ids| ids_in(thread, ids)).transpose()?;
    let max_depth = usize::try_from(max_depth).unwrap_or(usize::MAX);
    let snapshots = snapshot::take(thread, Request { ids: ids.as_deref(), max_depth, with_synchronizers });
    let with_id = |id| snapshots.iter().find(|snapshot| snapshot::java_id(snapshot.java_thread) == id);
    let listed: Vec<Option<&Snapshot>> = match ids {
        Some(ids) => ids.into_iter().map(with_id).collect(),
        None => snapshots.iter().map(Some).collect(),
    };
    allocate::array_of(thread, &*THREAD_INFO.load(thread)?, listed, |snapshot| {
        snapshot.map(|snapshot| info(thread, snapshot, with_monitors)).transpose()
    })
}

pub(super) fn fill_in_infos(thread: &Thread, ids: Handle, max_depth: i32, infos: Handle) -> JavaResult<i32> {
    let found = dump(thread, Some(ids), false, false, max_depth)?;
    (0..found.length()).for_each(|index| infos.set_element(thread, index, found.element(thread, index)));
    Ok(0)
}

pub(super) fn deadlocked(thread: &Thread, only_monitors: bool) -> JavaResult<Option<Handle>> {
    let snapshots = snapshot::take(thread, Request { max_depth: 0, ..Request::ALL_STACKS });
    let stuck = snapshot::deadlocks(&snapshots, !only_monitors).concat();
    let array = || allocate::array_of(thread, &class::THREAD, &stuck, |snapshot| Ok(Some(snapshot.java_thread)));
    (!stuck.is_empty()).then(array).transpose()
}

pub(super) fn deadlocked_on_monitors(thread: &Thread) -> JavaResult<Option<Handle>> {
    deadlocked(thread, true)
}

/// One number for each id.
fn measure(reader: &Thread, ids: &[i64], read: impl Fn(&Thread) -> Option<u64>) -> Vec<i64> {
    let number = |thread: Option<&Thread>| thread.and_then(&read).map_or(UNAVAILABLE, |number| number as i64);
    if ids == [0] {
        return vec![number(Some(reader))];
    }
    safepoint::stop_the_world(reader, |world| {
        let known: Vec<_> =
            world.threads().map(|thread| (thread.java_thread(reader).map(snapshot::java_id), thread)).collect();
        ids.iter().map(|&id| number(known.iter().find(|pair| pair.0 == Some(id)).map(|pair| pair.1))).collect()
    })
}

fn nanoseconds(with_system_time: bool) -> impl Fn(&Thread) -> Option<u64> {
    move |thread| thread.cpu_time(with_system_time).map(|time| time.as_nanos() as u64)
}

pub(super) fn cpu_time(thread: &Thread, id: i64, with_system_time: bool) -> JavaResult<i64> {
    Ok(measure(thread, &[id], nanoseconds(with_system_time))[0])
}

pub(super) fn fill_in_cpu_times(thread: &Thread, ids: Handle, times: Handle, with_system_time: bool) -> JavaResult<()> {
    times.write_elements(0, &measure(thread, &ids_in(thread, ids)?, nanoseconds(with_system_time)));
    Ok(())
}

fn allocated(thread: &Thread) -> Option<u64> {
    Some(thread.mutator.allocated_bytes())
}

pub(super) fn allocated_bytes(thread: &Thread, id: i64) -> JavaResult<i64> {
    Ok(measure(thread, &[id], allocated)[0])
}

pub(super) fn fill_in_allocated_bytes(thread: &Thread, ids: Handle, sizes: Handle) -> JavaResult<()> {
    sizes.write_elements(0, &measure(thread, &ids_in(thread, ids)?, allocated));
    Ok(())
}

pub(super) fn total_allocated_bytes(thread: &Thread) -> JavaResult<u64> {
    Ok(safepoint::stop_the_world(thread, |_| vm_heap::Mutator::total_allocated_bytes()))
}
