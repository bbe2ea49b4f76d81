//! Which objects a look at the heap lists.

use vm_runtime::Thread;
use vm_runtime::memory::collection;

/// The heap cannot be searched for objects that nothing refers to, so they are never listed.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    /// What is left after a full collection.
    Live,
    /// Weakly reachable objects too, and what dead classes still hold.
    Uncollected,
}

impl Contents {
    pub(super) fn prepare(self, thread: &Thread) {
        if self == Contents::Live {
            collection::collect(thread, true);
        }
    }
}
