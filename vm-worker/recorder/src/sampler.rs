//! Execution samples. A thread of the VM asks running Java threads for one, and each walks its own stack at its next
//! poll, so no other thread is stopped.

use std::io;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use vm_runtime::thread::registry;
use vm_runtime::{Thread, stack};

use super::{Datum, Event, Kind, state};

/// As on HotSpot. More threads than this take turns.
const THREADS_IN_A_ROUND: usize = 5;

/// `None` until the sampler's thread has started, and zero while it rests.
static PERIOD: Mutex<Option<Duration>> = Mutex::new(None);
static PERIOD_CHANGED: Condvar = Condvar::new();

/// Zero turns sampling off.
pub fn set_period(period: Duration) -> io::Result<()> {
    let mut current = PERIOD.lock();
    if current.unwrap_or_default() != period {
        if current.is_none() {
            std::thread::Builder::new().name("JFR Sampler".into()).spawn(run)?;
        }
        *current = Some(period);
        Kind::ExecutionSample.setting().is_enabled.store(!period.is_zero(), Relaxed);
        PERIOD_CHANGED.notify_one();
    }
    Ok(())
}

fn run() {
    let (mut period, mut last_asked) = (PERIOD.lock(), 0);
    loop {
        match period.filter(|period| !period.is_zero()) {
            None => PERIOD_CHANGED.wait(&mut period),
            Some(length) if PERIOD_CHANGED.wait_for(&mut period, length).timed_out() => ask_next(&mut last_asked),
            Some(_) => {}
        }
    }
}

fn ask_next(last_asked: &mut u32) {
    let (mut running, resting): (Vec<_>, Vec<_>) = registry::all().into_iter().partition(|it| it.is_running());
    // It has blocked without a poll, and where it wakes up is not where it was.
    resting.iter().for_each(|thread| state(thread).samples_due.store(0, Relaxed));
    running.retain(|thread| thread.can_run_java() && !state(thread).is_excluded.load(Relaxed));
    running.sort_by_key(|thread| (thread.id <= *last_asked, thread.id));
    for thread in running.iter().take(THREADS_IN_A_ROUND) {
        state(thread).samples_due.fetch_add(1, SeqCst);
        thread.request_poll();
        *last_asked = thread.id;
    }
}

/// At a poll. A loop without polls gets every sample that fell due while it ran.
pub(crate) fn take_due(thread: &Thread) {
    if state(thread).samples_due.load(SeqCst) == 0 {
        return;
    }
    let due = state(thread).samples_due.swap(0, Relaxed);
    thread.scope(|| {
        if let Some(java_thread) = thread.current_thread(thread)
            && stack::frames(thread).next().is_some()
        {
            let values = [("sampledThread", Datum::Thread(java_thread)), ("state", "STATE_RUNNABLE".into())];
            (0..due).filter_map(|_| Event::begin(Kind::ExecutionSample)).for_each(|it| it.commit(thread, &values));
        }
    });
}
