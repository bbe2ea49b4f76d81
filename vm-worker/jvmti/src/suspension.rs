//! Suspension, of platform and virtual threads alike.
//!
//! A suspended thread waits at its next poll. A virtual one keeps its carrier meanwhile, and one that is not mounted
//! waits as soon as it is. Suspending a carrier does not stop the virtual thread on it.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot::{Condvar, Mutex};
use vm_runtime::thread::{Shared, safepoint};
use vm_runtime::{Thread, events};

use crate::abi::{self, Call, Items, Reference};
use crate::capabilities::Capabilities;
use crate::error::{self, Error, Result, require};
use crate::target::Target;

static SUSPENDED: Mutex<Suspended> =
    Mutex::new(Suspended { platform: BTreeSet::new(), are_virtual_suspended: false, exceptions: BTreeSet::new() });
static RESUMED: Condvar = Condvar::new();
static WAS_EVER_USED: AtomicBool = AtomicBool::new(false);

/// By the threads' ids.
struct Suspended {
    platform: BTreeSet<i64>,
    /// Holds for every virtual thread, later ones too, but for the exceptions.
    are_virtual_suspended: bool,
    exceptions: BTreeSet<i64>,
}

/// A thread's id, and whether it is virtual.
type Key = (i64, bool);

fn key(target: Target) -> Key {
    (target.id(), target.is_virtual())
}

impl Suspended {
    fn contains(&self, (id, is_virtual): Key) -> bool {
        if is_virtual {
            self.are_virtual_suspended != self.exceptions.contains(&id)
        } else {
            self.platform.contains(&id)
        }
    }

    /// Says whether that has changed anything.
    fn set(&mut self, key @ (id, is_virtual): Key, is_suspended: bool) -> bool {
        let differs = self.contains(key) != is_suspended;
        let listed = if is_virtual { &mut self.exceptions } else { &mut self.platform };
        if differs && !listed.remove(&id) {
            listed.insert(id);
        }
        differs
    }
}

/// Which thread a carrier runs, for those who must not enter the VM to find out. It is kept from the first suspension on.
#[derive(Default)]
struct Running(Mutex<Option<Key>>);

pub fn subscribe() {
    events::POLLED.subscribe(|thread| {
        if is_due(thread) {
            let key = thread.attachment::<Running>().0.lock().expect("a thread that is suspended has a key");
            thread.blocking(|| RESUMED.wait_while(&mut SUSPENDED.lock(), |suspended| suspended.contains(key)));
        }
    });
    events::THREAD_STARTED.subscribe(|thread, _, _| identity_changed(thread));
    events::CURRENT_THREAD_CHANGED.subscribe(identity_changed);
}

fn identity_changed(thread: &Thread) {
    if WAS_EVER_USED.load(SeqCst) {
        look_again(thread, thread);
    }
}

fn look_again(reader: &Thread, carrier: &Shared) {
    *carrier.attachment::<Running>().0.lock() = reader.scope(|| carrier.current_thread(reader).map(Target).map(key));
    carrier.request_poll();
}

/// Whether the thread would wait at a poll.
pub fn is_due(thread: &Thread) -> bool {
    let key = || *thread.attachment::<Running>().0.lock();
    WAS_EVER_USED.load(SeqCst) && key().is_some_and(|key| SUSPENDED.lock().contains(key))
}

pub fn is_suspended(target: Target) -> bool {
    SUSPENDED.lock().contains(key(target))
}

/// Returns once no suspended thread runs, and the caller itself is not suspended.
fn take_effect(thread: &Thread) {
    WAS_EVER_USED.store(true, SeqCst);
    safepoint::stop_the_world(thread, |world| world.threads().for_each(|other| look_again(thread, other)));
    // Those that were waiting at a poll go on to their next, and this pause waits for that.
    safepoint::stop_the_world(thread, |_| ());
    thread.poll();
}

fn mark<const SUSPENDS: bool>(thread: &Thread, target: Target) -> Result {
    target.require_alive(thread)?;
    let unchanged = if SUSPENDS { Error::ThreadSuspended } else { Error::ThreadNotSuspended };
    require(SUSPENDED.lock().set(key(target), SUSPENDS), unchanged)
}

fn finish(thread: &Thread, suspends: bool) {
    if suspends {
        take_effect(thread);
    } else {
        RESUMED.notify_all();
    }
}

pub fn change<const SUSPENDS: bool>(call: &Call, target: Target) -> Result {
    mark::<SUSPENDS>(call.thread, target).map(|()| finish(call.thread, SUSPENDS))
}

pub fn change_list<const SUSPENDS: bool>(
    call: &Call,
    count: i32,
    list: Items<Reference>,
    results: Items<i32>,
) -> Result {
    let change = |&reference: &Reference| {
        require(reference != 0, Error::InvalidThread)?;
        mark::<SUSPENDS>(call.thread, abi::convert(Some(call.thread), reference)?)
    };
    results.fill(list.take(count)?.iter().map(change).map(error::code));
    finish(call.thread, SUSPENDS);
    Ok(())
}

/// The listed threads stay as they are.
pub fn change_virtual<const SUSPENDS: bool>(call: &Call, count: i32, except: Option<Items<Reference>>) -> Result {
    call.environment.require(Capabilities::VIRTUAL_THREADS)?;
    let except = if count == 0 { &[] } else { except.ok_or(Error::NullPointer)?.take(count)? };
    let except: Vec<Target> = except.iter().map(|&it| abi::convert(Some(call.thread), it)).collect::<Result<_>>()?;
    require(except.iter().all(|target| target.is_virtual()), Error::InvalidThread)?;
    let mut suspended = SUSPENDED.lock();
    let differing = except.into_iter().filter(|&target| suspended.contains(key(target)) != SUSPENDS);
    suspended.exceptions = differing.map(Target::id).collect();
    suspended.are_virtual_suspended = SUSPENDS;
    drop(suspended);
    finish(call.thread, SUSPENDS);
    Ok(())
}
