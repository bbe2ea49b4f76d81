//! An inflated lock: its state word, and the queues of the threads that wait for it.
//!
//! The lock is never handed over. An owner that finds `MUST_WAKE` frees the lock and wakes a *successor*, which then
//! competes like any thread. Until the successor has either entered or queued again, and so set the bit anew, the
//! others lock and unlock without a call.
//!
//! Invariant: while a thread is queued to enter, the bit is set or a successor is on its way.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};

use parking_lot::Mutex;
use vm_compiler::abi::{LOCK_ENTRIES as ENTRIES, LOCK_INFLATED as INFLATED};
use vm_heap::Object;

use super::unblocking;
use crate::thread::Peer;
use crate::thread::lock_token::TOKEN_MASK;
use crate::thread::safepoint::StoppedWorld;
use crate::{Handle, Meta, Root, Thread};

/// Either bit makes compiled code leave the lock to the runtime.
const MUST_WAKE: u32 = 1 << 0;
const HAS_SPILLED: u32 = 1 << 1;

/// Spinning is counted in pause instructions. Each try takes the lock's cache line from its owner, so the pauses
/// between tries double.
const FIRST_BACK_OFF: u32 = 16;
const MOST_SPINNING: u32 = 2048;

static POOL: Mutex<Pool> = Mutex::new(Pool { in_use: Vec::new(), spare: Vec::new() });

struct Pool {
    in_use: Vec<MonitorRef>,
    spare: Vec<MonitorRef>,
}

pub(crate) type MonitorRef = Meta<Monitor>;

#[repr(C)]
pub(crate) struct Monitor {
    /// Zero when free. Otherwise the owner's token, its further entries, and the two bits.
    state: AtomicU32,
    /// The entries beyond those that the state can count. Only the owner uses it.
    spilled_entries: AtomicU32,
    /// How long the next contender spins. It doubles when spinning has got the lock, and halves when it has not.
    spinning: AtomicU32,
    /// Threads that are blocked on it or waiting in it, and so keep it from being deflated.
    users: AtomicU32,
    object: Root,
    queues: Mutex<Queues>,
}

/// A thread's place in one of a monitor's queues.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(u64);

pub(super) enum Waiter {
    /// A platform thread, or a virtual one that is pinned to this carrier.
    Carrier(Peer),
    /// The `java.lang.VirtualThread`, which is unmounted or about to be.
    Unmounted(Root),
}

#[derive(Default)]
struct Queues {
    last_ticket: Ticket,
    /// In `Object.wait`, and not yet notified.
    waiting: BTreeMap<Ticket, Waiter>,
    entering_carriers: BTreeMap<Ticket, Peer>,
    entering_unmounted: BTreeMap<Ticket, Root>,
}

impl Queues {
    fn next_ticket(&mut self) -> Ticket {
        self.last_ticket.0 += 1;
        self.last_ticket
    }

    fn queue_to_enter(&mut self, ticket: Ticket, waiter: Waiter) {
        match waiter {
            Waiter::Carrier(carrier) => drop(self.entering_carriers.insert(ticket, carrier)),
            Waiter::Unmounted(virtual_thread) => drop(self.entering_unmounted.insert(ticket, virtual_thread)),
        }
    }

    fn is_anyone_entering(&self) -> bool {
        !self.entering_carriers.is_empty() || !self.entering_unmounted.is_empty()
    }
}

impl Monitor {
    fn new() -> MonitorRef {
        Meta::new(Monitor {
            state: AtomicU32::new(0),
            spilled_entries: AtomicU32::new(0),
            spinning: AtomicU32::new(0),
            users: AtomicU32::new(0),
            object: Root::empty(),
            queues: Mutex::default(),
        })
    }

    pub(super) fn object(&self) -> Object {
        self.object.object().expect("a monitor in use has its object")
    }

    pub(super) fn owner(&self) -> u32 {
        self.state.load(Relaxed) & TOKEN_MASK
    }

    /// The calling thread is about to reach a safepoint without owning the monitor.
    pub(super) fn add_user(&self) {
        self.users.fetch_add(1, Relaxed);
    }

    pub(super) fn remove_user(&self) {
        self.users.fetch_sub(1, Relaxed);
    }

    #[inline]
    pub(super) fn try_enter(&self, token: u32) -> bool {
        let state = self.state.load(Relaxed);
        if state == 0 {
            return self.state.compare_exchange(0, token, SeqCst, Relaxed).is_ok();
        }
        let is_owner = state & TOKEN_MASK == token;
        if is_owner {
            self.add_entries(1);
        }
        is_owner
    }

    /// For the owner to call.
    pub(super) fn add_entries(&self, count: u32) {
        let counted = count.min((!self.state.load(Relaxed) & ENTRIES) / ONE_ENTRY);
        if counted > 0 {
            self.state.fetch_add(counted * ONE_ENTRY, Relaxed);
        }
        if counted < count {
            self.spilled_entries.fetch_add(count - counted, Relaxed);
            self.state.fetch_or(HAS_SPILLED, Relaxed);
        }
    }

    #[inline]
    pub(super) fn try_exit(&self, token: u32) -> bool {
        let state = self.state.load(Relaxed);
        if state & TOKEN_MASK != token {
            return false;
        }
        if state & HAS_SPILLED != 0 {
            if self.spilled_entries.fetch_sub(1, Relaxed) == 1 {
                self.state.fetch_and(!HAS_SPILLED, Relaxed);
            }
        } else if state & ENTRIES != 0 {
            self.state.fetch_sub(ONE_ENTRY, Relaxed);
        } else {
            self.release();
        }
        true
    }

    /// For the owner to call. Returns how many entries it had beyond the first.
    pub(super) fn release_all(&self) -> u32 {
        let entries = (self.state.load(Relaxed) & ENTRIES) / ONE_ENTRY + self.spilled_entries.swap(0, Relaxed);
        self.release();
        entries
    }

    #[inline]
    fn release(&self) {
        if self.state.swap(0, SeqCst) & MUST_WAKE != 0 {
            self.wake_successors();
        }
    }

    /// One of each kind: an unmounted successor needs a carrier, and every carrier may be blocked in this very queue.
    #[cold]
    fn wake_successors(&self) {
        let mut queues = self.queues.lock();
        let (carrier, unmounted) = (queues.entering_carriers.pop_first(), queues.entering_unmounted.pop_first());
        drop(queues);
        if let Some((_, carrier)) = carrier {
            carrier.alarm.unpark();
        }
        if let Some((_, virtual_thread)) = unmounted {
            unblocking::submit(virtual_thread);
        }
    }

    /// Tries to enter for as long as that has lately been worth it.
    pub(super) fn spin(&self, token: u32) -> bool {
        let budget = self.spinning.load(Relaxed);
        let mut pauses = FIRST_BACK_OFF;
        let has_entered = loop {
            if self.try_enter(token) {
                break true;
            }
            if pauses > budget {
                break false;
            }
            pause(pauses);
            pauses *= 2;
        };
        let next = if has_entered { budget * 2 } else { budget / 2 }.clamp(FIRST_BACK_OFF, MOST_SPINNING);
        if next != budget {
            self.spinning.store(next, Relaxed);
        }
        has_entered
    }

    /// Returns `None` if the lock was free, and is now the token's.
    pub(super) fn enter_or_queue(&self, token: u32, waiter: Waiter) -> Option<Ticket> {
        let mut queues = self.queues.lock();
        let mark = |state| Some(if state == 0 { token } else { state | MUST_WAKE });
        if self.state.fetch_update(SeqCst, Relaxed, mark) == Ok(0) {
            return None;
        }
        let ticket = queues.next_ticket();
        queues.queue_to_enter(ticket, waiter);
        Some(ticket)
    }

    /// For a thread that may have been the successor to call once it has entered.
    pub(super) fn pass_on_succession(&self) {
        if self.queues.lock().is_anyone_entering() {
            self.state.fetch_or(MUST_WAKE, Relaxed);
        }
    }

    /// Whether a carrier is still in a queue, and so will be woken.
    pub(super) fn is_queued(&self, ticket: Ticket) -> bool {
        let queues = self.queues.lock();
        queues.entering_carriers.contains_key(&ticket) || queues.waiting.contains_key(&ticket)
    }

    /// Takes a thread that has woken out of any queue. Says whether it was still waiting for a notification.
    pub(super) fn leave_queues(&self, ticket: Ticket) -> bool {
        let mut queues = self.queues.lock();
        queues.entering_carriers.remove(&ticket);
        queues.entering_unmounted.remove(&ticket);
        queues.waiting.remove(&ticket).is_some()
    }

    /// For the owner to call.
    pub(super) fn queue_to_wait(&self, waiter: Waiter) -> Ticket {
        let mut queues = self.queues.lock();
        let ticket = queues.next_ticket();
        queues.waiting.insert(ticket, waiter);
        ticket
    }

    /// For the owner to call. A notified thread could not enter yet, so it is only moved to the other queue.
    /// `announce` runs before the thread can leave that.
    pub(super) fn notify(&self, most: usize, announce: impl Fn(&Waiter)) {
        let mut queues = self.queues.lock();
        for _ in 0..most {
            let Some((ticket, waiter)) = queues.waiting.pop_first() else { break };
            announce(&waiter);
            queues.queue_to_enter(ticket, waiter);
            self.state.fetch_or(MUST_WAKE, Relaxed);
        }
    }

    pub(super) fn usage(&self, reader: &Thread) -> Usage {
        let (queues, state) = (self.queues.lock(), self.state.load(Relaxed));
        let carriers = queues.entering_carriers.values().filter_map(|carrier| carrier.current_thread(reader));
        let unmounted = queues.entering_unmounted.values().filter_map(|root| root.get(reader));
        let waiting = queues.waiting.values().filter_map(|waiter| match waiter {
            Waiter::Carrier(carrier) => carrier.current_thread(reader),
            Waiter::Unmounted(root) => root.get(reader),
        });
        Usage {
            entries: u32::from(state != 0) + (state & ENTRIES) / ONE_ENTRY + self.spilled_entries.load(Relaxed),
            entering: carriers.chain(unmounted).collect(),
            waiting: waiting.collect(),
        }
    }
}

pub(super) fn pause(count: u32) {
    for _ in 0..count {
        std::hint::spin_loop();
    }
}

/// The object's monitor; `None` if the lock is thin and free. It stays inflated until the next safepoint.
pub(super) fn inflate(object: Object) -> Option<MonitorRef> {
    loop {
        let word = object.lock_word().load(Acquire);
        if word == 0 || word & INFLATED != 0 {
            return monitor_in(word);
        }
        let spare = POOL.lock().spare.pop();
        let monitor = spare.unwrap_or_else(Monitor::new);
        monitor.state.store(word, Relaxed);
        monitor.spinning.store(MOST_SPINNING / 4, Relaxed);
        monitor.object.set(Some(object));
        if swap_word(object, word, monitor.address() + INFLATED) {
            POOL.lock().in_use.push(monitor);
            return Some(monitor);
        }
        monitor.object.set(None);
        POOL.lock().spare.push(monitor);
    }
}

pub(crate) fn deflate_idle(_: &StoppedWorld) {
    let Pool { in_use, spare } = &mut *POOL.lock();
    let is_idle = |monitor: &mut MonitorRef| monitor.state.load(Relaxed) == 0 && monitor.users.load(Relaxed) == 0;
    for monitor in in_use.extract_if(.., is_idle) {
        monitor.object().lock_word().store(0, Relaxed);
        monitor.object.set(None);
        *monitor.queues.lock() = Queues::default();
        spare.push(monitor);
    }
}

pub(super) const ONE_ENTRY: u32 = 1 << ENTRIES.trailing_zeros();

/// A lock's state, for tools.
#[derive(Default)]
pub struct Usage {
    /// How often its owner has entered it.
    pub entries: u32,
    /// The `java.lang.Thread`s that wait to enter it, for the first time or after a notification.
    pub entering: Vec<Handle>,
    /// Those that wait for a notification.
    pub waiting: Vec<Handle>,
}

pub(super) fn monitor_in(word: u32) -> Option<MonitorRef> {
    // SAFETY: a word with this bit holds a monitor's address, and monitors are never freed.
    (word & INFLATED != 0).then(|| unsafe { Meta::at(word - INFLATED) })
}

pub(super) fn swap_word(object: Object, expected: u32, word: u32) -> bool {
    object.lock_word().compare_exchange(expected, word, SeqCst, Relaxed).is_ok()
}
