//! The agents' own locks. Any OS thread may use them, in any phase.
//!
//! A suspended thread never takes one: the debugger that has suspended it may need the lock to resume it.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard, RwLock};
use rustc_hash::FxHashMap;
use vm_runtime::Thread;

use crate::abi::{self, Out};
use crate::environment::Environment;
use crate::error::{Error, Result, require};
use crate::suspension;

static MONITORS: LazyLock<RwLock<FxHashMap<usize, Arc<RawMonitor>>>> = LazyLock::new(RwLock::default);
static NEXT_ID: AtomicUsize = AtomicUsize::new(1);

#[derive(Default)]
struct RawMonitor {
    state: Mutex<State>,
    released: Condvar,
    notified: Condvar,
}

#[derive(Default)]
struct State {
    owner: Option<libc::pthread_t>,
    entries: usize,
    waiters: VecDeque<libc::pthread_t>,
}

/// What lets `Thread.interrupt` end a thread's wait.
#[derive(Default)]
struct Waiting {
    monitor: Mutex<Option<Arc<RawMonitor>>>,
    is_interrupted: AtomicBool,
}

pub fn subscribe() {
    vm_runtime::events::THREAD_INTERRUPTED.subscribe(|thread| {
        let waiting: &Waiting = thread.attachment();
        waiting.is_interrupted.store(true, SeqCst);
        let monitor = waiting.monitor.lock().clone();
        if let Some(monitor) = monitor {
            let _waiter_is_asleep = monitor.state.lock();
            monitor.notified.notify_all();
        }
    });
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: `pthread_self` has no preconditions.
    unsafe { libc::pthread_self() }
}

/// `None` in a callback from inside the VM, and on a thread that is not attached.
fn in_agent_code<R>(body: impl FnOnce(&Thread) -> R) -> Option<R> {
    Thread::with_current(|thread| thread.is_in_foreign_code().then(|| body(thread))).flatten()
}

fn find(id: usize) -> Result<Arc<RawMonitor>> {
    MONITORS.read().get(&id).cloned().ok_or(Error::InvalidMonitor)
}

impl RawMonitor {
    fn acquire(&self, entries: usize) {
        loop {
            let mut state = self.state.lock();
            self.released.wait_while(&mut state, |state| state.owner.is_some());
            (state.owner, state.entries) = (Some(this_thread()), entries);
            drop(state);
            if in_agent_code(suspension::is_due) != Some(true) {
                return;
            }
            self.release(&mut self.state.lock());
            in_agent_code(|thread| abi::running(thread, || thread.poll()));
        }
    }

    fn owned(&self) -> Result<MutexGuard<'_, State>> {
        let state = self.state.lock();
        require(state.owner == Some(this_thread()), Error::NotMonitorOwner).map(|()| state)
    }

    fn release(&self, state: &mut State) {
        state.owner = None;
        self.released.notify_one();
    }
}

pub fn create(_: &'static Environment, _name: String, out: Out<usize>) -> Result {
    let id = NEXT_ID.fetch_add(1, SeqCst);
    MONITORS.write().insert(id, Arc::default());
    out.set(id)
}

pub fn destroy(_: &'static Environment, id: usize) -> Result {
    let monitor = find(id)?;
    let mut state = monitor.state.lock();
    require(state.owner.is_none_or(|owner| owner == this_thread()), Error::NotMonitorOwner)?;
    monitor.release(&mut state);
    MONITORS.write().remove(&id);
    Ok(())
}

pub fn enter(_: &'static Environment, id: usize) -> Result {
    let monitor = find(id)?;
    if monitor.owned().map(|mut state| state.entries += 1).is_err() {
        monitor.acquire(1);
    }
    Ok(())
}

pub fn exit(_: &'static Environment, id: usize) -> Result {
    let monitor = find(id)?;
    let mut state = monitor.owned()?;
    state.entries -= 1;
    if state.entries == 0 {
        monitor.release(&mut state);
    }
    Ok(())
}

pub fn notify<const ALL: bool>(_: &'static Environment, id: usize) -> Result {
    let monitor = find(id)?;
    let mut state = monitor.owned()?;
    let count = if ALL { state.waiters.len() } else { state.waiters.len().min(1) };
    state.waiters.drain(..count);
    monitor.notified.notify_all();
    Ok(())
}

pub fn wait(_: &'static Environment, id: usize, milliseconds: i64) -> Result {
    let monitor = find(id)?;
    let me = this_thread();
    let entries = monitor.owned().map(|mut state| {
        state.waiters.push_back(me);
        monitor.release(&mut state);
        state.entries
    })?;
    // This enters the VM, and so may wait for a collection, whose events may need the monitor.
    let take_interrupt = || in_agent_code(|thread| abi::running(thread, || thread.take_interrupt())) == Some(true);
    let set_waiting = |monitor: Option<Arc<RawMonitor>>| {
        in_agent_code(|thread| {
            let waiting: &Waiting = thread.attachment();
            *waiting.monitor.lock() = monitor;
            waiting.is_interrupted.store(false, SeqCst);
        })
    };
    let is_interrupted = || in_agent_code(|it| it.attachment::<Waiting>().is_interrupted.load(SeqCst)) == Some(true);
    set_waiting(Some(monitor.clone()));
    let was_interrupted = take_interrupt();

    let timeout = u64::try_from(milliseconds).ok().filter(|&milliseconds| milliseconds > 0);
    let deadline = timeout.and_then(|milliseconds| Instant::now().checked_add(Duration::from_millis(milliseconds)));
    let mut state = monitor.state.lock();
    let is_waiting = |state: &mut State| state.waiters.contains(&me) && !was_interrupted && !is_interrupted();
    match deadline {
        Some(deadline) => drop(monitor.notified.wait_while_until(&mut state, is_waiting, deadline)),
        None => monitor.notified.wait_while(&mut state, is_waiting),
    }
    let was_notified = !state.waiters.contains(&me);
    state.waiters.retain(|&waiter| waiter != me);
    drop(state);
    set_waiting(None);
    let was_interrupted = was_interrupted || !was_notified && take_interrupt();
    monitor.acquire(entries);
    require(!was_interrupted, Error::Interrupt)
}
