//! The compile broker: a queue for each of the two compilers, and their threads, which start on demand.
//!
//! Its lock comes before a method's own, and nothing reaches a safepoint under it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashSet;
use vm_classfile::Bci;
use vm_compiler::Compiler;
use vm_compiler::level::{CompilerKind, Level, PerCompiler};

use super::backlog::Backlog;
use super::compile;
use super::directives::{self, Settings};
use super::state::Counts;
use crate::jit::cache;
use crate::thread::lifecycle;
use crate::{MethodRef, Thread, flags};

pub(super) static BROKER: Broker = Broker {
    queues: Mutex::new(Queues {
        backlog: Backlog::new(),
        threads: PerCompiler { baseline: 0, optimizing: 0 },
        unfinished: Vec::new(),
    }),
    work_arrived: PerCompiler { baseline: Condvar::new(), optimizing: Condvar::new() },
    task_finished: Condvar::new(),
    lengths: PerCompiler { baseline: AtomicUsize::new(0), optimizing: AtomicUsize::new(0) },
    next_id: AtomicU32::new(1),
    busy_nanos: AtomicU64::new(0),
};

pub(super) struct Task {
    pub id: u32,
    pub method: MethodRef,
    pub level: Level,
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
    pub level: Level,
    pub osr_bci: Option<Bci>,
    pub has_started: bool,
}

pub(super) struct Broker {
    queues: Mutex<Queues>,
    work_arrived: PerCompiler<Condvar>,
    task_finished: Condvar,
    /// Those of the backlog, for the policy to read without the lock.
    lengths: PerCompiler<AtomicUsize>,
    next_id: AtomicU32,
    busy_nanos: AtomicU64,
}

struct Queues {
    backlog: Backlog<Task>,
    threads: PerCompiler<usize>,
    /// The tasks that are waiting or being compiled.
    unfinished: Vec<UnfinishedTask>,
}

/// Oldest first.
pub fn unfinished_tasks() -> Vec<UnfinishedTask> {
    BROKER.queues.lock().unfinished.clone()
}

/// How long all compilations have taken.
pub fn total_time() -> Duration {
    Duration::from_nanos(BROKER.busy_nanos.load(Relaxed))
}

/// Level 4 gets two thirds of the threads.
fn thread_limit(compiler: CompilerKind) -> usize {
    let total = flags::CI_COMPILER_COUNT.get() as usize;
    let baseline = (total / 3).max(1);
    PerCompiler { baseline, optimizing: (total - baseline).max(1) }[compiler]
}

impl Broker {
    pub fn length(&self, compiler: CompilerKind) -> usize {
        self.lengths[compiler].load(Relaxed)
    }

    /// The tasks that wait for each of this compiler's threads.
    pub fn load(&self, compiler: CompilerKind) -> f64 {
        self.length(compiler) as f64 / thread_limit(compiler) as f64
    }

    fn publish_lengths(&self, queues: &Queues) {
        for compiler in CompilerKind::ALL {
            self.lengths[compiler].store(queues.backlog.len(compiler), Relaxed);
        }
    }

    /// Does nothing if the method is queued already. Without background compilation it waits for the result.
    pub fn submit(&'static self, thread: &Thread, method: MethodRef, level: Level, osr_bci: Option<Bci>) {
        if cache::is_full() || std::mem::replace(&mut method.tier.lock().is_queued, true) {
            return;
        }
        let (id, compiler) = (self.next_id.fetch_add(1, Relaxed), level.compiler());
        let settings = directives::settings_for(&method, compiler);
        let is_blocking = !settings.is_in_background.unwrap_or(flags::BACKGROUND_COMPILATION.get());
        let mut queues = self.queues.lock();
        self.add_thread_if_needed(&mut queues, compiler);
        if queues.threads[compiler] == 0 {
            method.tier.lock().is_queued = false;
            return;
        }
        let counts = Counts::of(&method);
        queues.backlog.add(compiler, Task { id, method, level, osr_bci, is_blocking, settings, counts });
        queues.unfinished.push(UnfinishedTask { id, method, level, osr_bci, has_started: false });
        self.publish_lengths(&queues);
        drop(queues);
        self.work_arrived[compiler].notify_one();
        if is_blocking {
            let is_unfinished = |queues: &mut Queues| queues.unfinished.iter().any(|task| task.id == id);
            thread.blocking(|| self.task_finished.wait_while(&mut self.queues.lock(), is_unfinished));
        }
    }

    /// For one more task. The system may refuse the thread.
    fn add_thread_if_needed(&'static self, queues: &mut Queues, compiler: CompilerKind) {
        let running = queues.threads[compiler];
        if running >= thread_limit(compiler) || running > queues.backlog.len(compiler) {
            return;
        }
        let name = format!("{} CompilerThread{running}", compiler.name());
        if lifecycle::start_service(&name, move |thread| self.serve(thread, compiler)).is_ok() {
            queues.threads[compiler] += 1;
        }
    }

    /// While locked, tasks stay in their queues.
    pub fn set_locked(&self, is_locked: bool) {
        self.queues.lock().backlog.is_locked = is_locked;
        for compiler in CompilerKind::ALL {
            self.work_arrived[compiler].notify_all();
        }
    }

    /// Waiting tasks keep no class loaded, or a long queue would fill the metaspace. The world is stopped.
    pub fn forget_dead_methods(&self) {
        let mut queues = self.queues.lock();
        let dead = queues.backlog.remove_if(|task| !task.method.holder.owner.is_alive());
        let dead: FxHashSet<u32> = dead.iter().map(|task| task.id).collect();
        queues.unfinished.retain(|task| !dead.contains(&task.id));
        self.publish_lengths(&queues);
        self.task_finished.notify_all();
    }

    fn serve(&self, thread: &Thread, kind: CompilerKind) {
        let mut compiler = if flags::VERIFY_COMPILER.get() { Compiler::verifying() } else { Compiler::new() };
        let is_idle = |queues: &mut Queues| !queues.backlog.has_work(kind);
        loop {
            thread.blocking(|| self.work_arrived[kind].wait_while(&mut self.queues.lock(), is_idle));
            // The thread is running, so no class is unloaded between taking a task and pinning it.
            let Some(task) = self.take(kind) else { continue };
            let started = Instant::now();
            thread.with_pins(|| {
                thread.pins.lock().owners.push(task.method.holder.owner);
                thread.scope_with(&mut compiler, |compiler| compile::run(thread, compiler, &task));
            });
            self.busy_nanos.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
            task.method.tier.lock().is_queued = false;
            self.queues.lock().unfinished.retain(|other| other.id != task.id);
            self.task_finished.notify_all();
        }
    }

    /// A task that a thread waits for comes first, then the method that has run most while it waited.
    fn take(&self, compiler: CompilerKind) -> Option<Task> {
        let mut queues = self.queues.lock();
        let urgency = |task: &Task| (task.is_blocking, Counts::of(&task.method).since(task.counts).total());
        let task = queues.backlog.take(compiler, urgency)?;
        self.publish_lengths(&queues);
        let listed = queues.unfinished.iter_mut().find(|other| other.id == task.id);
        listed.expect("a waiting task is unfinished").has_started = true;
        Some(task)
    }
}
