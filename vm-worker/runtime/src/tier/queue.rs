//! The compile broker: a queue for each of the two compilers.
//!
//! Its lock comes before a method's own, and nothing reaches a safepoint under it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashSet;
use vm_compiler::level::{CompilerKind, PerCompiler};

use super::backlog::Backlog;
use crate::flags;
use crate::metadata::counters::Counts;
use crate::tier::task::{Task, UnfinishedTask};

pub(crate) static BROKER: Broker = Broker {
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

pub(crate) struct Broker {
    pub(super) queues: Mutex<Queues>,
    pub(super) work_arrived: PerCompiler<Condvar>,
    pub(super) task_finished: Condvar,
    /// Those of the backlog, for the policy to read without the lock.
    lengths: PerCompiler<AtomicUsize>,
    pub(super) next_id: AtomicU32,
    pub(super) busy_nanos: AtomicU64,
}

pub(super) struct Queues {
    pub(super) backlog: Backlog<Task>,
    pub(super) threads: PerCompiler<usize>,
    /// The tasks that are waiting or being compiled.
    pub(super) unfinished: Vec<UnfinishedTask>,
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
pub(super) fn thread_limit(compiler: CompilerKind) -> usize {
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

    pub(super) fn publish_lengths(&self, queues: &Queues) {
        for compiler in CompilerKind::ALL {
            self.lengths[compiler].store(queues.backlog.len(compiler), Relaxed);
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

    /// A task that a thread waits for comes first, then the method that has run most while it waited.
    pub(super) fn take(&self, compiler: CompilerKind) -> Option<Task> {
        let mut queues = self.queues.lock();
        let urgency = |task: &Task| (task.is_blocking, Counts::of(&task.method).since(task.counts).total());
        let task = queues.backlog.take(compiler, urgency)?;
        self.publish_lengths(&queues);
        let listed = queues.unfinished.iter_mut().find(|other| other.id == task.id);
        listed.expect("a waiting task is unfinished").has_started = true;
        Some(task)
    }
}
