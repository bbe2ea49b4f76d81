//! Hands tasks to the compilers' threads, which start on demand.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use vm_classfile::Bci;
use vm_compiler::Compiler;
use vm_compiler::level::{CompilerKind, Level};

use super::queue::Queues;
use super::{compile, directives};
use crate::code::cache;
use crate::metadata::counters::Counts;
use crate::thread::lifecycle;
use crate::tier::queue::{Broker, thread_limit};
use crate::tier::task::{Task, UnfinishedTask};
use crate::{MethodRef, Thread, flags};

impl Broker {
    /// Does nothing if the method is queued already. Without background compilation it waits for the result.
    pub fn submit(&'static self, thread: &Thread, method: MethodRef, level: Level, osr_bci: Option<Bci>) {
        if cache::is_full() || std::mem::replace(&mut method.tier_state().is_queued, true) {
            return;
        }
        let (id, compiler) = (self.next_id.fetch_add(1, Relaxed), level.compiler());
        let settings = directives::settings_for(&method, compiler);
        let is_blocking = !settings.is_in_background.unwrap_or(flags::BACKGROUND_COMPILATION.get());
        let mut queues = self.queues.lock();
        self.add_thread_if_needed(&mut queues, compiler);
        if queues.threads[compiler] == 0 {
            method.tier_state().is_queued = false;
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
            task.method.tier_state().is_queued = false;
            self.queues.lock().unfinished.retain(|other| other.id != task.id);
            self.task_finished.notify_all();
        }
    }
}
