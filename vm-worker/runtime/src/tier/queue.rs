//! The two compile queues, for levels 1 to 3 and for level 4, and their threads, which start on demand.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashSet;
use vm_classfile::Bci;
use vm_compiler::Compiler;

use super::compile;
use super::directives::{self, Settings};
use super::state::Counts;
use crate::thread::lifecycle;
use crate::{MethodRef, Thread, flags};

pub(super) struct Task {
    pub id: u32,
    pub method: MethodRef,
    pub level: u8,
    pub osr_bci: Option<Bci>,
    pub is_blocking: bool,
    pub settings: Settings,
    counts: Counts,
}

/// A task as tools see it. Its method stays loaded until the next safepoint.
#[derive(Clone, Copy)]
pub struct UnfinishedTask {
    pub id: u32,
    pub method: MethodRef,
    pub level: u8,
    pub osr_bci: Option<Bci>,
    pub has_started: bool,
}

struct Queues {
    waiting: [Vec<Task>; 2],
    threads: [usize; 2],
    /// The tasks that are waiting or being compiled.
    unfinished: Vec<UnfinishedTask>,
    is_locked: bool,
}

static QUEUES: Mutex<Queues> =
    Mutex::new(Queues { waiting: [Vec::new(), Vec::new()], threads: [0; 2], unfinished: Vec::new(), is_locked: false });
static WORK_ARRIVED: [Condvar; 2] = [const { Condvar::new() }; 2];
static TASK_FINISHED: Condvar = Condvar::new();
/// The policy reads the lengths without the lock.
static LENGTHS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
static NEXT_ID: AtomicU32 = AtomicU32::new(1);

impl Queues {
    fn has_work(&self, queue: usize) -> bool {
        !self.is_locked && !self.waiting[queue].is_empty()
    }
}

fn queue_of(level: u8) -> usize {
    usize::from(level == 4)
}

/// Level 4 gets two thirds of the threads.
fn thread_limit(queue: usize) -> usize {
    let total = flags::CI_COMPILER_COUNT.get() as usize;
    let baseline = (total / 3).max(1);
    [baseline, (total - baseline).max(1)][queue]
}

/// The tasks that wait in this level's queue.
pub(super) fn length(level: u8) -> usize {
    LENGTHS[queue_of(level)].load(Relaxed)
}

/// The tasks that wait at this level, for each thread.
pub(super) fn load(level: u8) -> f64 {
    length(level) as f64 / thread_limit(queue_of(level)) as f64
}

/// Does nothing if the method is queued already. Without background compilation it waits for the result.
pub(super) fn submit(thread: &Thread, method: MethodRef, level: u8, osr_bci: Option<Bci>) {
    if !compile::has_room() || std::mem::replace(&mut method.tier.lock().is_queued, true) {
        return;
    }
    let (id, queue) = (NEXT_ID.fetch_add(1, Relaxed), queue_of(level));
    let settings = directives::settings_for(&method, level);
    let is_blocking = !settings.is_in_background.unwrap_or(flags::BACKGROUND_COMPILATION.get());
    let mut queues = QUEUES.lock();
    let name = format!("C{} CompilerThread{}", queue + 1, queues.threads[queue]);
    if queues.threads[queue] < thread_limit(queue).min(queues.waiting[queue].len() + 1) {
        queues.threads[queue] +=
            usize::from(lifecycle::start_service(&name, move |thread| serve(thread, queue)).is_ok());
    }
    if queues.threads[queue] == 0 {
        method.tier.lock().is_queued = false;
        return;
    }
    queues.waiting[queue].push(Task { id, method, level, osr_bci, is_blocking, settings, counts: Counts::of(&method) });
    queues.unfinished.push(UnfinishedTask { id, method, level, osr_bci, has_started: false });
    LENGTHS[queue].fetch_add(1, Relaxed);
    drop(queues);
    WORK_ARRIVED[queue].notify_one();
    if is_blocking {
        let is_unfinished = |queues: &mut Queues| queues.unfinished.iter().any(|task| task.id == id);
        thread.blocking(|| TASK_FINISHED.wait_while(&mut QUEUES.lock(), is_unfinished));
    }
}

/// Oldest first.
pub fn unfinished_tasks() -> Vec<UnfinishedTask> {
    QUEUES.lock().unfinished.clone()
}

/// While locked, tasks stay in their queues.
pub(super) fn set_locked(is_locked: bool) {
    QUEUES.lock().is_locked = is_locked;
    for arrived in &WORK_ARRIVED {
        arrived.notify_all();
    }
}

/// Waiting tasks keep no class loaded, or a long queue would fill the metaspace. The world is stopped.
pub(super) fn forget_dead_methods() {
    let Queues { waiting, unfinished, .. } = &mut *QUEUES.lock();
    let mut dropped = FxHashSet::default();
    for (tasks, length) in waiting.iter_mut().zip(&LENGTHS) {
        dropped.extend(tasks.extract_if(.., |task| !task.method.holder.owner.is_alive()).map(|task| task.id));
        length.store(tasks.len(), Relaxed);
    }
    unfinished.retain(|task| !dropped.contains(&task.id));
    TASK_FINISHED.notify_all();
}

fn serve(thread: &Thread, queue: usize) {
    let mut compiler = if flags::VERIFY_COMPILER.get() { Compiler::verifying() } else { Compiler::new() };
    loop {
        thread.blocking(|| WORK_ARRIVED[queue].wait_while(&mut QUEUES.lock(), |queues| !queues.has_work(queue)));
        // The thread is running, so no class is unloaded between taking a task and pinning it.
        let Some(task) = take(queue) else { continue };
        thread.with_pins(|| {
            thread.pins.lock().owners.push(task.method.holder.owner);
            thread.scope(|| compile::run(thread, &mut compiler, &task));
        });
        task.method.tier.lock().is_queued = false;
        QUEUES.lock().unfinished.retain(|other| other.id != task.id);
        TASK_FINISHED.notify_all();
    }
}

/// A task that a thread waits for comes first, then the method that has run most while it waited.
fn take(queue: usize) -> Option<Task> {
    let mut queues = QUEUES.lock();
    if !queues.has_work(queue) {
        return None;
    }
    let urgency = |task: &Task| (task.is_blocking, Counts::of(&task.method).since(task.counts).total());
    let waiting = &mut queues.waiting[queue];
    let index = (0..waiting.len()).rev().max_by_key(|&index| urgency(&waiting[index])).expect("a task waits");
    LENGTHS[queue].fetch_sub(1, Relaxed);
    let task = waiting.remove(index);
    queues.unfinished.iter_mut().find(|other| other.id == task.id)?.has_started = true;
    Some(task)
}
