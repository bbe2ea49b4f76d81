//! The memory of the interpreter's stack: addresses are reserved when the thread starts, and become writable as it goes deeper.

use std::cell::Cell;
use std::io;

use crate::memory::mapping::Mapping;

/// Beyond the limit that calls respect, for the frames that deoptimization rebuilds, which cannot be refused.
const SLACK: usize = 32 << 20;
/// Writable beyond every checked end, for a frame's header and a callee's arguments.
const MARGIN: usize = 16 << 10;
const COMMIT_STEP: usize = 64 << 10;

pub(crate) struct StackMemory {
    /// A frame that ends at or below this is within the limit, and in writable memory.
    ready_end: Cell<usize>,
    limit: usize,
    committed_end: Cell<usize>,
    memory: Mapping,
}

impl StackMemory {
    pub fn new(size: usize) -> io::Result<StackMemory> {
        let memory = Mapping::reserved(size + SLACK)?;
        let start = memory.start();
        let stack =
            StackMemory { ready_end: Cell::new(0), limit: start + size, committed_end: Cell::new(start), memory };
        stack.commit_to(start)?;
        Ok(stack)
    }

    pub fn start(&self) -> usize {
        self.memory.start()
    }

    #[inline(always)]
    pub fn is_ready_to(&self, end: usize) -> bool {
        end <= self.ready_end.get()
    }

    pub fn bytes_beyond_limit(&self, end: usize) -> usize {
        end.saturating_sub(self.limit)
    }

    /// Makes the stack writable up to `end`, which may lie beyond the limit.
    pub fn commit_to(&self, end: usize) -> io::Result<()> {
        let committed_end = self.start() + (end + MARGIN - self.start()).next_multiple_of(COMMIT_STEP);
        if committed_end > self.committed_end.get() {
            self.memory.commit(self.committed_end.get()..committed_end)?;
            self.committed_end.set(committed_end);
            self.ready_end.set(self.limit.min(committed_end - MARGIN));
        }
        Ok(())
    }

    /// For a frame that cannot be refused.
    #[inline]
    pub fn demand(&self, end: usize) {
        if !self.is_ready_to(end) {
            self.commit_to(end).expect("the interpreter's stack is full");
        }
    }
}
