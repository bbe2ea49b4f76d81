//! What `thread::lifecycle` reports.

pub(crate) mod buffer {
    pub fn retire(thread: &crate::Thread) {
        for listener in crate::events::THREAD_DETACHING.listeners() {
            listener(thread);
        }
    }
}

pub(crate) mod probes {
    use crate::{Handle, Root, Thread, events};

    pub fn remember_parent(parent: &Thread) -> Option<Root> {
        if events::THREAD_STARTED.has_listeners() { parent.java_thread(parent).map(Root::new) } else { None }
    }

    pub fn thread_started(thread: &Thread, java_thread: Handle, parent: Option<Root>) {
        for listener in events::THREAD_STARTED.listeners() {
            listener(thread, java_thread, parent.as_ref().and_then(|root| root.get(thread)));
        }
    }

    pub fn thread_ending(thread: &Thread, java_thread: Handle) {
        for listener in events::THREAD_ENDING.listeners() {
            listener(thread, java_thread);
        }
    }
}
