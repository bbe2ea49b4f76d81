//! What may have to wait: entering a contended monitor, `Object.wait`, and the notification that ends it.
//!
//! A virtual thread unmounts where it can, and [`resume`] goes on when it is mounted again. Otherwise the carrier blocks.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::inflated::{MonitorRef, Ticket, Waiter, inflate, pause};
use super::{Owner, is_held, is_inflated, monitor_of, try_enter};
use crate::continuation::{Freezer, Pin, Suspension};
use crate::events::{Contention, Pinning, Wait};
use crate::library::{continuations, error, threads};
use crate::thread::monitor::blocked::{Blocked, Stage};
use crate::thread::monitor::try_exit;
use crate::thread::parker::{deadline_after, has_passed};
use crate::thread::{Status, Thread};
use crate::{Handle, JavaResult, Root, Thrown, continuation, events};

/// The pauses between tries of a thin lock, before it is inflated.
const THIN_BACK_OFF: [u32; 3] = [8, 32, 128];

/// Blocks the carrier if it must.
pub fn enter(thread: &Thread, object: Handle) {
    let entered = enter_at(thread, object, None);
    debug_assert!(entered.is_ok(), "entering fails only to unmount");
}

/// Fails only if the thread is unmounting. It then owns the monitor when it goes on from `suspension`.
pub(crate) fn enter_or_unmount(thread: &Thread, object: Handle, suspension: Suspension) -> JavaResult<()> {
    enter_at(thread, object, Some(suspension))
}

fn enter_at(thread: &Thread, object: Handle, suspension: Option<Suspension>) -> JavaResult<()> {
    let Some(monitor) = enter_by_spinning(thread, object) else { return Ok(()) };
    monitor.add_user();
    thread.scope(|| {
        let start = events::MONITOR_ENTERED.start();
        let is_reported = events::MONITOR_ENTERED.has_listeners();
        let owner = if is_reported { Owner::of(object.object()).and_then(|it| it.java_thread(thread)) } else { None };
        if is_reported {
            for listener in events::MONITOR_CONTENDED.listeners() {
                listener(thread, &Contention { object, owner, address: monitor.address() });
            }
        }
        let blocked = Blocked { monitor, ticket: Ticket::default(), start, stage: Stage::Entering };
        acquire(thread, blocked, suspension)?;
        finish(thread, blocked, owner)
    })
}

/// Returns the monitor if it has not got it. There is no safepoint.
fn enter_by_spinning(thread: &Thread, object: Handle) -> Option<MonitorRef> {
    let object = object.object();
    loop {
        for pauses in THIN_BACK_OFF {
            if try_enter(thread, object) {
                return None;
            }
            if is_inflated(object) {
                break;
            }
            pause(pauses);
        }
        if let Some(monitor) = inflate(object) {
            return (!monitor.spin(thread.lock_token())).then_some(monitor);
        }
    }
}

/// How the thread will wait.
enum Parking<'a> {
    Unmounted(Freezer<'a>, Handle),
    /// With the reason, if it is a virtual thread that would have unmounted.
    OnCarrier(Option<Pin>),
}

impl Parking<'_> {
    fn choose(thread: &Thread, suspension: Option<Suspension>) -> Parking<'_> {
        let Some(virtual_thread) = continuation::preemptible_thread(thread) else { return Parking::OnCarrier(None) };
        match suspension.ok_or(Pin::Native).and_then(|at| Freezer::for_preemption(thread, at)) {
            Ok(freezer) => Parking::Unmounted(freezer, virtual_thread),
            Err(pin) => Parking::OnCarrier(Some(pin)),
        }
    }
}

/// Returns once the thread owns the monitor, or fails because it is unmounting.
fn acquire(thread: &Thread, mut blocked: Blocked, suspension: Option<Suspension>) -> JavaResult<()> {
    let (monitor, token) = (blocked.monitor, thread.lock_token());
    if monitor.try_enter(token) {
        return Ok(());
    }
    match Parking::choose(thread, suspension) {
        Parking::Unmounted(freezer, virtual_thread) => {
            if let Some(ticket) = monitor.enter_or_queue(token, Waiter::Unmounted(Root::new(virtual_thread))) {
                blocked.ticket = ticket;
                continuations::begin_blocking(virtual_thread);
                return Err(freezer.freeze(Some(blocked)));
            }
        }
        Parking::OnCarrier(pin) => {
            // A notified thread was counted by its notifier.
            if !matches!(blocked.stage, Stage::Reentering { was_notified: true, .. }) {
                thread.blocked_count.fetch_add(1, Relaxed);
            }
            let is_pinned_wait = matches!(blocked.stage, Stage::Reentering { .. }) && suspension.is_none();
            let pinning =
                if is_pinned_wait { None } else { pin.map(|pin| Pinning::new(pin, "Contended monitor enter")) };
            continuation::while_pinned(thread, pinning, || block_carrier(thread, monitor));
        }
    }
    Ok(())
}

fn block_carrier(thread: &Thread, monitor: MonitorRef) {
    let token = thread.lock_token();
    thread.contended.set(Some(monitor.object()));
    thread.with_status(Status::Blocked, || {
        while let Some(ticket) = monitor.enter_or_queue(token, Waiter::Carrier(thread.peer())) {
            while monitor.is_queued(ticket) {
                thread.blocking(|| thread.alarm.park(None));
            }
            if monitor.spin(token) {
                break;
            }
        }
    });
    thread.contended.set(None);
}

/// The thread owns the monitor now.
fn finish(thread: &Thread, blocked: Blocked, earlier_owner: Option<Handle>) -> JavaResult<()> {
    let monitor = blocked.monitor;
    monitor.pass_on_succession();
    monitor.remove_user();
    if let Stage::Reentering { entries, was_notified } = blocked.stage {
        monitor.add_entries(entries);
        // A notified thread returns normally even if it was interrupted too, so that no notification is lost.
        if !was_notified && thread.take_interrupt() {
            return Err(thread.throw_without_message(&error::INTERRUPTED));
        }
        return Ok(());
    }
    for listener in events::MONITOR_ENTERED.listeners() {
        let object = thread.handle(monitor.object());
        listener(thread, blocked.start, &Contention { object, owner: earlier_owner, address: monitor.address() });
    }
    Ok(())
}

/// `Object.wait`, called by the native method that is the thread's newest frame.
pub fn wait(thread: &Thread, object: Handle, timeout: Option<Duration>) -> JavaResult<()> {
    if !is_held(thread, object.object()) {
        return Err(not_owner(thread));
    }
    for listener in events::MONITOR_WAITING.listeners() {
        listener(thread, object, timeout);
    }
    if thread.take_interrupt() {
        return Err(thread.throw_without_message(&error::INTERRUPTED));
    }
    let monitor = inflate(object.object()).expect("this thread holds the lock");
    monitor.add_user();
    let start = events::MONITOR_WAITED.start();
    let give_up = |waiter| {
        let ticket = monitor.queue_to_wait(waiter);
        Blocked { monitor, ticket, start, stage: Stage::Waiting { entries: monitor.release_all(), timeout } }
    };
    let pin = match Parking::choose(thread, Some(Suspension::Wait)) {
        Parking::Unmounted(freezer, virtual_thread) => {
            continuations::begin_waiting(virtual_thread, timeout);
            return Err(freezer.freeze(Some(give_up(Waiter::Unmounted(Root::new(virtual_thread))))));
        }
        Parking::OnCarrier(pin) => pin,
    };
    let deadline = deadline_after(timeout);
    thread.waited_count.fetch_add(1, Relaxed);
    thread.contended.set(Some(monitor.object()));
    let status = if timeout.is_some() { Status::TimedWaiting } else { Status::Waiting };
    // One report covers the wait and the entry after it.
    let entered = continuation::while_pinned(thread, pin.map(|pin| Pinning::new(pin, "Object.wait")), || {
        let (blocked, was_waiting) = thread.with_status(status, || {
            let blocked = give_up(Waiter::Carrier(thread.peer()));
            while monitor.is_queued(blocked.ticket) && !thread.is_interrupted() && !has_passed(deadline) {
                thread.blocking(|| thread.alarm.park(deadline));
            }
            // After this no notifier changes the thread's status.
            (blocked, monitor.leave_queues(blocked.ticket))
        });
        thread.contended.set(None);
        enter_after_waking(thread, blocked, was_waiting, None)
    })?;
    finish(thread, entered, None)
}

/// Goes on with the `enter` or `wait` in which the thread has unmounted. It may unmount again.
pub(crate) fn resume(thread: &Thread, blocked: Blocked, suspension: Suspension) -> JavaResult<()> {
    let was_waiting = blocked.monitor.leave_queues(blocked.ticket);
    thread.scope(|| finish(thread, enter_after_waking(thread, blocked, was_waiting, Some(suspension))?, None))
}

/// The thread has woken and is in no queue. `was_waiting` says that nobody has notified it.
fn enter_after_waking(
    thread: &Thread,
    mut blocked: Blocked,
    was_waiting: bool,
    suspension: Option<Suspension>,
) -> JavaResult<Blocked> {
    let monitor = blocked.monitor;
    if let Stage::Waiting { entries, timeout } = blocked.stage {
        blocked.stage = Stage::Reentering { entries, was_notified: !was_waiting };
        for listener in events::MONITOR_WAITED.listeners() {
            let (object, has_timed_out) = (thread.handle(monitor.object()), was_waiting && !thread.is_interrupted());
            listener(thread, blocked.start, &Wait { object, timeout, has_timed_out, address: monitor.address() });
        }
    }
    if !monitor.spin(thread.lock_token()) {
        acquire(thread, blocked, suspension)?;
    }
    Ok(blocked)
}

/// `Object.notify`, or with `all`, `Object.notifyAll`.
pub fn notify(thread: &Thread, object: Handle, all: bool) -> JavaResult<()> {
    if !is_held(thread, object.object()) {
        return Err(not_owner(thread));
    }
    if let Some(monitor) = monitor_of(object.object()) {
        monitor.notify(if all { usize::MAX } else { 1 }, |waiter| thread.scope(|| mark_notified(thread, waiter)));
    }
    Ok(())
}

/// From now on `Thread.getState` reports that it is blocked.
fn mark_notified(notifier: &Thread, waiter: &Waiter) {
    match waiter {
        Waiter::Carrier(carrier) => {
            carrier.blocked_count.fetch_add(1, Relaxed);
            if let Some(java_thread) = carrier.java_thread(notifier) {
                threads::set_status(notifier, java_thread, Status::Blocked as i32);
            }
        }
        Waiter::Unmounted(root) => continuations::mark_notified(root.get(notifier).expect("a root is strong")),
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
