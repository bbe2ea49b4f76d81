//! Object locks: thin while there is no contention and no waiting, inflated to a [`Monitor`] otherwise.
//!
//! The lock word is zero when free. Thin, it is the owner's token plus a count of further entries. Inflated, it is the
//! monitor's address plus `INFLATED`. Every change is a compare-and-swap, so any thread may inflate a held lock. Idle
//! monitors are deflated at each collection.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::time::Duration;

use parking_lot::lock_api::RawMutex as _;
use parking_lot::{Mutex, RawMutex};
use vm_heap::Object;

use super::park::{deadline_after, has_passed};
use super::{Status, Thread, registry};
use crate::events::{self, Contention, Wait};
use crate::library::error;
use crate::{Handle, JavaResult, Meta, Root, Thrown};

const INFLATED: u32 = 1 << 2;
const ONE_ENTRY: u32 = 1 << 3;
const TOKEN_SHIFT: u32 = 10;
const ENTRY_MASK: u32 = (1 << TOKEN_SHIFT) - ONE_ENTRY;
const _: () = assert!(ENTRY_MASK == vm_compiler::abi::LOCK_ENTRIES);
/// The pauses between tries before a thread blocks. Each try takes the lock's cache line from its owner.
const BACK_OFF: [u32; 5] = [8, 32, 128, 256, 256];

static IN_USE: Mutex<Vec<MonitorRef>> = Mutex::new(Vec::new());
static SPARE: Mutex<Vec<MonitorRef>> = Mutex::new(Vec::new());

pub(crate) struct Monitor {
    mutex: RawMutex,
    /// The owner's token, or zero.
    owner: AtomicU32,
    reentries: AtomicU32,
    /// Threads that are blocked on it or waiting in it, and so keep it from being deflated.
    users: AtomicU32,
    /// Thread ids.
    waiters: Mutex<VecDeque<u32>>,
    object: Root,
}

pub(crate) type MonitorRef = Meta<Monitor>;

pub(super) fn lock_token(thread_id: u32) -> u32 {
    thread_id << TOKEN_SHIFT
}

fn inflated(word: u32) -> Option<MonitorRef> {
    // SAFETY: a word with this bit holds a monitor's address, and monitors are never freed.
    (word & INFLATED != 0).then(|| unsafe { Meta::at(word - INFLATED) })
}

fn swap_word(object: Object, expected: u32, word: u32) -> bool {
    object.lock_word().compare_exchange(expected, word, SeqCst, Relaxed).is_ok()
}

pub fn is_inflated(object: Object) -> bool {
    inflated(object.lock_word().load(Acquire)).is_some()
}

/// The id of the thread that holds the object's lock.
pub fn owner(object: Object) -> Option<u32> {
    let word = object.lock_word().load(Acquire);
    Some(inflated(word).map_or(word, |monitor| monitor.owner.load(Relaxed)) >> TOKEN_SHIFT).filter(|&id| id != 0)
}

/// Locks if that takes no waiting. There is no safepoint.
#[inline]
pub(crate) fn try_enter(thread: &Thread, object: Object) -> bool {
    let word = object.lock_word().load(Acquire);
    match inflated(word) {
        None if word == 0 => swap_word(object, 0, thread.lock_token),
        None => {
            let can_count = word & !ENTRY_MASK == thread.lock_token && word & ENTRY_MASK != ENTRY_MASK;
            can_count && swap_word(object, word, word + ONE_ENTRY)
        }
        Some(monitor) if monitor.owner.load(Relaxed) == thread.lock_token => {
            monitor.reentries.store(monitor.reentries.load(Relaxed) + 1, Relaxed);
            true
        }
        Some(monitor) => monitor.mutex.try_lock().then(|| monitor.owner.store(thread.lock_token, Relaxed)).is_some(),
    }
}

pub fn enter(thread: &Thread, object: Handle) {
    loop {
        for pauses in BACK_OFF {
            if try_enter(thread, object.object()) {
                return;
            }
            (0..pauses).for_each(|_| std::hint::spin_loop());
        }
        if let Some(monitor) = inflate(object.object())
            && monitor.owner.load(Relaxed) != thread.lock_token
        {
            monitor.users.fetch_add(1, Relaxed);
            return thread.scope(|| contend(thread, object, monitor));
        }
    }
}

fn contend(thread: &Thread, object: Handle, monitor: MonitorRef) {
    if !events::MONITOR_ENTERED.has_listeners() {
        return acquire_as_user(thread, monitor);
    }
    let start = events::MONITOR_ENTERED.start();
    let owner = owner(object.object()).and_then(registry::by_id).and_then(|owner| owner.java_thread(thread));
    let contention = Contention { object, owner, address: monitor.address() };
    for listener in events::MONITOR_CONTENDED.listeners() {
        listener(thread, &contention);
    }
    acquire_as_user(thread, monitor);
    for listener in events::MONITOR_ENTERED.listeners() {
        listener(thread, start, &contention);
    }
}

fn acquire_as_user(thread: &Thread, monitor: MonitorRef) {
    if !monitor.mutex.try_lock() {
        thread.blocked_count.fetch_add(1, Relaxed);
        thread.contended_monitor.set(Some(monitor));
        thread.with_status(Status::Blocked, || thread.blocking(|| monitor.mutex.lock()));
    }
    thread.contended_monitor.set(None);
    monitor.owner.store(thread.lock_token, Relaxed);
    monitor.users.fetch_sub(1, Relaxed);
}

/// Says whether the thread held the lock. There is no safepoint.
#[inline]
pub(crate) fn try_exit(thread: &Thread, object: Object) -> bool {
    loop {
        let word = object.lock_word().load(Acquire);
        if let Some(monitor) = inflated(word) {
            return monitor.exit(thread);
        }
        if word & !ENTRY_MASK != thread.lock_token {
            return false;
        }
        if swap_word(object, word, if word == thread.lock_token { 0 } else { word - ONE_ENTRY }) {
            return true;
        }
    }
}

pub fn exit(thread: &Thread, object: Handle) -> JavaResult<()> {
    if try_exit(thread, object.object()) { Ok(()) } else { Err(not_owner(thread)) }
}

/// Runs `body` as a `synchronized` block would.
pub fn synchronized<R>(thread: &Thread, object: Handle, body: impl FnOnce() -> R) -> R {
    enter(thread, object);
    let result = body();
    try_exit(thread, object.object());
    result
}

pub(crate) fn not_owner(thread: &Thread) -> Thrown {
    thread.throw(&error::ILLEGAL_MONITOR_STATE, "current thread is not owner")
}

impl Monitor {
    fn exit(&self, thread: &Thread) -> bool {
        if self.owner.load(Relaxed) != thread.lock_token {
            return false;
        }
        match self.reentries.load(Relaxed) {
            0 => self.release(),
            entries => self.reentries.store(entries - 1, Relaxed),
        }
        true
    }

    /// For the owner to call.
    fn release(&self) {
        self.owner.store(0, Relaxed);
        // SAFETY: the mutex is locked whenever the monitor has an owner.
        unsafe { self.mutex.unlock() };
    }
}

/// The object's monitor; `None` if the lock is free.
fn inflate(object: Object) -> Option<MonitorRef> {
    loop {
        let word = object.lock_word().load(Acquire);
        if word == 0 || word & INFLATED != 0 {
            return inflated(word);
        }
        let monitor = SPARE.lock().pop().unwrap_or_else(new_monitor);
        monitor.mutex.lock();
        monitor.owner.store(word & !ENTRY_MASK, Relaxed);
        monitor.reentries.store((word & ENTRY_MASK) / ONE_ENTRY, Relaxed);
        if swap_word(object, word, monitor.address() + INFLATED) {
            monitor.object.set(Some(object));
            IN_USE.lock().push(monitor);
            return Some(monitor);
        }
        monitor.reentries.store(0, Relaxed);
        monitor.release();
        SPARE.lock().push(monitor);
    }
}

fn new_monitor() -> MonitorRef {
    Meta::new(Monitor {
        mutex: RawMutex::INIT,
        owner: AtomicU32::new(0),
        reentries: AtomicU32::new(0),
        users: AtomicU32::new(0),
        waiters: Mutex::default(),
        object: Root::empty(),
    })
}

/// The world is stopped.
pub(crate) fn deflate_idle() {
    let mut in_use = IN_USE.lock();
    for monitor in in_use.extract_if(.., |monitor| !monitor.mutex.is_locked() && monitor.users.load(Relaxed) == 0) {
        monitor.object.object().expect("a monitor in use has its object").lock_word().store(0, Relaxed);
        monitor.object.set(None);
        SPARE.lock().push(monitor);
    }
}

/// `Object.wait`.
pub fn wait(thread: &Thread, object: Handle, timeout: Option<Duration>) -> JavaResult<()> {
    if owner(object.object()) != Some(thread.id) {
        return Err(not_owner(thread));
    }
    if thread.take_interrupt() {
        return Err(thread.throw_without_message(&error::INTERRUPTED));
    }
    let monitor = inflate(object.object()).expect("this thread holds the lock");
    thread.notified.store(false, SeqCst);
    thread.waited_count.fetch_add(1, Relaxed);
    thread.contended_monitor.set(Some(monitor));
    monitor.users.fetch_add(1, Relaxed);
    monitor.waiters.lock().push_back(thread.id);
    let reentries = monitor.reentries.swap(0, Relaxed);
    let (start, deadline) = (events::MONITOR_WAITED.start(), deadline_after(timeout));
    thread.with_status(if timeout.is_some() { Status::TimedWaiting } else { Status::Waiting }, || {
        monitor.release();
        while !thread.notified.load(SeqCst) && !thread.is_interrupted() && !has_passed(deadline) {
            thread.blocking(|| thread.alarm.park(deadline));
        }
    });
    for listener in events::MONITOR_WAITED.listeners() {
        let has_timed_out = !thread.notified.load(SeqCst) && has_passed(deadline);
        listener(thread, start, &Wait { object, timeout, has_timed_out, address: monitor.address() });
    }
    acquire_as_user(thread, monitor);
    monitor.reentries.store(reentries, Relaxed);
    // A notified thread returns normally even if it was interrupted too, so that no notification is lost.
    if !thread.notified.load(SeqCst) {
        monitor.waiters.lock().retain(|&id| id != thread.id);
        if thread.take_interrupt() {
            return Err(thread.throw_without_message(&error::INTERRUPTED));
        }
    }
    Ok(())
}

/// `Object.notify`, or with `all`, `Object.notifyAll`.
pub fn notify(thread: &Thread, object: Handle, all: bool) -> JavaResult<()> {
    if owner(object.object()) != Some(thread.id) {
        return Err(not_owner(thread));
    }
    if let Some(monitor) = inflated(object.object().lock_word().load(Acquire)) {
        let mut waiters = monitor.waiters.lock();
        let count = if all { waiters.len() } else { waiters.len().min(1) };
        for waiter in waiters.drain(..count).filter_map(registry::by_id) {
            waiter.notified.store(true, SeqCst);
            waiter.alarm.unpark();
        }
    }
    Ok(())
}

impl Thread {
    /// The object whose lock the thread is blocked on or waiting in. The world is stopped.
    pub fn contended_object(&self) -> Option<Object> {
        self.contended_monitor.get()?.object.object()
    }
}
