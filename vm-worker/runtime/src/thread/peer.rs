//! The handle by which one thread refers to another.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::thread::Thread;
use crate::thread::shared::Shared;

/// Keeps a thread's memory alive, for use on any thread. The rest of it is reached through
/// [`StoppedWorld::thread`](crate::thread::safepoint::StoppedWorld::thread).
///
/// ```compile_fail
/// fn allocated_by(peer: &vm_runtime::thread::Peer) -> u64 {
///     peer.mutator.allocated_bytes()
/// }
/// ```
#[derive(Clone)]
pub struct Peer(Arc<Thread>);

// SAFETY: a peer gives out only the part that is `Sync`, and nothing in a thread must be dropped by its own OS thread.
unsafe impl Send for Peer {}
// SAFETY: as above.
unsafe impl Sync for Peer {}

impl Deref for Peer {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        const fn is_sync<T: Sync>() {}
        const { is_sync::<Shared>() };
        &self.0.shared
    }
}

impl Peer {
    pub(super) fn new(thread: Thread) -> Peer {
        #[expect(clippy::arc_with_non_send_sync, reason = "a peer shares only the part that is Sync")]
        Peer(Arc::new(thread))
    }

    pub(super) fn lock_token(&self) -> u32 {
        self.0.stack.lock_token.load(Relaxed)
    }

    /// # Safety
    /// While the result is used, no other OS thread runs this one: it is the caller's own, stopped, or not started.
    pub(crate) unsafe fn whole(&self) -> &Arc<Thread> {
        &self.0
    }
}
