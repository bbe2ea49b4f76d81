//! The one way in which the heap calls upward.

use std::time::Duration;

use crate::{Object, Slot};

/// What the heap needs from the runtime. A thread is the `owner` that its mutator was attached with.
pub trait Host: Sync {
    /// Returns once every Java thread is at a safepoint.
    fn stop_the_world(&self);
    fn resume_the_world(&self, collection: &Collection);
    /// Waits, at a safepoint, for the end of the collection that this thread has asked for.
    fn wait_for_collection(&self, thread: usize);
    fn thread_roots(&self, thread: usize, roots: &mut Vec<Slot>);
    /// With `young`, a root that has not changed since the last collection may be left out.
    fn global_roots(&self, young: bool, roots: &mut Vec<Slot>);
    /// Visits the slots of a [`Shape::owner`](crate::Shape::owner), the first time that a full collection reaches it.
    fn reach_owner(&self, owner: u32, visit: &mut dyn FnMut(Slot));
    /// The slots of all owners, for a walk outside a collection.
    fn owned_roots(&self, roots: &mut Vec<Slot>);
    /// Updates or clears the weak roots. `survivor` gives an object's new address, if it is alive.
    fn sweep_weak_roots(&self, young: bool, survivor: &dyn Fn(Object) -> Option<Object>);
    /// Makes `first` the head of the list for the reference handler thread, and returns the head that it had.
    fn swap_pending_references(&self, first: Object) -> Option<Object>;
}

#[derive(Clone, Copy, Debug)]
pub struct Collection {
    pub full: bool,
    pub requested: bool,
    pub used_before: usize,
    pub used_after: usize,
    pub pause: Duration,
}
