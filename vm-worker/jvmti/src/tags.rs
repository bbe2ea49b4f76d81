//! The tags that an agent puts on objects, and the reports that tagged objects have been freed.
//!
//! Objects move, so a tag is found by its object's identity hash.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use parking_lot::{Condvar, Mutex};
use rustc_hash::{FxBuildHasher, FxHashMap};
use vm_heap::Object;
use vm_runtime::thread::lifecycle;
use vm_runtime::{Handle, Thread, WeakRoot};

use crate::abi::{self, Call, Items, Out, Reference};
use crate::environment::{self, Environment, Phase};
use crate::error::{Error, Result, from_java, require};
use crate::events::Event;

static FREED: Mutex<Vec<(&'static Environment, i64)>> = Mutex::new(Vec::new());
static SOME_WERE_FREED: Condvar = Condvar::new();

/// Nothing reaches a safepoint under its lock.
#[derive(Default)]
pub struct Tags(FxHashMap<u32, Vec<(WeakRoot, i64)>>);

impl Tags {
    /// Zero if it has none.
    pub fn get(&self, object: Object) -> i64 {
        let mut candidates = self.0.get(&object.identity_hash()).into_iter().flatten();
        candidates.find(|(root, _)| root.object() == Some(object)).map_or(0, |&(_, tag)| tag)
    }

    pub fn set(&mut self, object: Object, tag: i64) {
        static HASHED: AtomicU64 = AtomicU64::new(1);
        if object.identity_hash() == 0 {
            object.assign_identity_hash((FxBuildHasher.hash_one(HASHED.fetch_add(1, Relaxed)) >> 33) as u32);
        }
        let candidates = self.0.entry(object.identity_hash()).or_default();
        candidates.retain(|(root, _)| root.object() != Some(object));
        if tag != 0 {
            candidates.push((WeakRoot::of(object), tag));
        }
    }
}

pub fn subscribe() {
    vm_runtime::events::COLLECTION_ENDED.subscribe(|_, _| {
        for environment in environment::all() {
            let is_wanted = environment.wants(Event::ObjectFree, None);
            environment.tags.lock().0.retain(|_, candidates| {
                for (_, tag) in candidates.extract_if(.., |(root, _)| root.object().is_none()) {
                    if is_wanted {
                        FREED.lock().push((environment, tag));
                    }
                }
                !candidates.is_empty()
            });
        }
        SOME_WERE_FREED.notify_one();
    });
}

/// The JDK's debugger uses JNI in its callback, so that runs on a Java thread, after the collection.
pub fn start_reporter(thread: &Thread) -> Result {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if environment::phase() != Phase::Live || HAS_STARTED.swap(true, Relaxed) {
        return Ok(());
    }
    let started = lifecycle::start_daemon(thread, "JVMTI Service Thread", |thread| {
        loop {
            thread.blocking(|| SOME_WERE_FREED.wait_while(&mut FREED.lock(), |freed| freed.is_empty()));
            report_freed(thread);
        }
    });
    from_java(thread, started, Error::Internal)
}

/// When it returns, every object that was freed before has been reported.
pub fn report_freed(thread: &Thread) {
    static REPORTING: parking_lot::ReentrantMutex<()> = parking_lot::ReentrantMutex::new(());
    thread.in_foreign_call(|| {
        let _in_order = REPORTING.lock();
        let freed = std::mem::take(&mut *FREED.lock());
        for (environment, tag) in freed {
            if environment.is_valid() && environment::phase() == Phase::Live {
                environment.call_bare(Event::ObjectFree, tag as usize);
            }
        }
    });
}

pub fn get(call: &Call, object: Handle, out: Out<i64>) -> Result {
    out.set(call.environment.tags.lock().get(object.object()))
}

pub fn set(call: &Call, object: Handle, tag: i64) -> Result {
    call.environment.tags.lock().set(object.object(), tag);
    Ok(())
}

pub fn objects_with(
    call: &Call,
    tag_count: i32,
    wanted: Items<i64>,
    count: Out<i32>,
    objects: Option<Out<*mut Reference>>,
    tags: Option<Out<*mut i64>>,
) -> Result {
    let wanted = wanted.take(tag_count)?;
    require(!wanted.contains(&0), Error::IllegalArgument)?;
    let table = call.environment.tags.lock();
    let entries = table.0.values().flatten().filter(|(_, tag)| wanted.contains(tag));
    let (found, found_tags): (Vec<_>, Vec<_>) =
        entries.filter_map(|(root, tag)| Some((root.get(call.thread)?, *tag))).unzip();
    let count = count.write(found.len() as i32);
    if let Some(tags) = tags {
        tags.set(abi::allocate_array(found_tags)?.as_mut_ptr())?;
    }
    objects.map_or(Ok(()), |objects| call.export_all(Out::to(count), objects, found))
}
