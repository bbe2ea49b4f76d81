//! The tasks that wait for each compiler.

use vm_compiler::level::{CompilerKind, PerCompiler};

pub(super) struct Backlog<T> {
    /// Oldest first.
    waiting: PerCompiler<Vec<T>>,
    /// No task is handed out.
    pub is_locked: bool,
}

impl<T> Backlog<T> {
    pub const fn new() -> Backlog<T> {
        Backlog { waiting: PerCompiler { baseline: Vec::new(), optimizing: Vec::new() }, is_locked: false }
    }

    pub fn len(&self, compiler: CompilerKind) -> usize {
        self.waiting[compiler].len()
    }

    pub fn has_work(&self, compiler: CompilerKind) -> bool {
        !self.is_locked && self.len(compiler) > 0
    }

    pub fn add(&mut self, compiler: CompilerKind, task: T) {
        self.waiting[compiler].push(task);
    }

    /// The most urgent task, and among equals the oldest.
    pub fn take<U: Ord>(&mut self, compiler: CompilerKind, urgency: impl Fn(&T) -> U) -> Option<T> {
        if self.is_locked {
            return None;
        }
        let waiting = &mut self.waiting[compiler];
        let index = (0..waiting.len()).rev().max_by_key(|&index| urgency(&waiting[index]))?;
        Some(waiting.remove(index))
    }

    /// Returns the tasks that it has removed.
    pub fn remove_if(&mut self, is_removed: impl Fn(&T) -> bool) -> Vec<T> {
        let mut removed = Vec::new();
        for compiler in CompilerKind::ALL {
            removed.extend(self.waiting[compiler].extract_if(.., |task| is_removed(task)));
        }
        removed
    }
}

#[cfg(test)]
mod tests {
    use super::CompilerKind::{Baseline, Optimizing};
    use super::*;

    fn backlog() -> Backlog<(u32, char)> {
        let mut backlog = Backlog::new();
        for task in [(1, 'a'), (2, 'b'), (2, 'c')] {
            backlog.add(Baseline, task);
        }
        backlog.add(Optimizing, (9, 'd'));
        backlog
    }

    fn drain(mut backlog: Backlog<(u32, char)>, compiler: CompilerKind) -> String {
        std::iter::from_fn(|| backlog.take(compiler, |task| task.0)).map(|task| task.1).collect()
    }

    #[test]
    fn a_compiler_takes_its_own_tasks_by_urgency_and_then_by_age() {
        assert_eq!([Baseline, Optimizing].map(|compiler| drain(backlog(), compiler)), ["bca", "d"]);
    }

    #[test]
    fn a_locked_backlog_keeps_its_tasks() {
        let mut locked = Backlog { is_locked: true, ..backlog() };
        assert!(!locked.has_work(Baseline) && locked.take(Baseline, |task| task.0).is_none());
        locked.is_locked = false;
        assert_eq!(drain(locked, Baseline), "bca");
    }

    #[test]
    fn tasks_are_removed_from_both_queues() {
        let mut backlog = backlog();
        assert_eq!(backlog.remove_if(|task| task.0 != 2), [(1, 'a'), (9, 'd')]);
        assert_eq!(drain(backlog, Baseline), "bc");
    }
}
