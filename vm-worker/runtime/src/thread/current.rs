//! The `java.lang.Thread` that a carrier runs, and that thread's cache of scoped values.

use vm_heap::Object;

use crate::thread::shared::Shared;
use crate::{Handle, Thread};

impl Shared {
    /// The platform thread's `java.lang.Thread`, as a handle of `reader`, which is running.
    pub fn java_thread(&self, reader: &Thread) -> Option<Handle> {
        self.java_thread.get().map(|object| reader.handle(object))
    }

    /// Likewise the virtual thread that is mounted on it, or else the platform thread.
    pub fn current_thread(&self, reader: &Thread) -> Option<Handle> {
        self.current_thread.get().map(|object| reader.handle(object))
    }
}

impl Thread {
    /// Makes this the platform thread, and the current one.
    pub(super) fn set_java_thread(&self, java_thread: Option<Object>) {
        self.java_thread.set(java_thread);
        self.current_thread.set(java_thread);
    }

    /// The library mounts a virtual thread, or takes up the platform thread again.
    pub fn set_current_thread(&self, java_thread: Handle) {
        self.current_thread.set(Some(java_thread.object()));
        for listener in crate::events::CURRENT_THREAD_CHANGED.listeners() {
            listener(self);
        }
    }

    pub fn scoped_value_cache(&self) -> Option<Handle> {
        self.scoped_value_cache.get().map(|cache| self.handle(cache))
    }

    pub fn set_scoped_value_cache(&self, cache: Option<Handle>) {
        self.scoped_value_cache.set(cache.map(Handle::object));
    }
}
