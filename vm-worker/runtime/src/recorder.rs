//! What `thread::lifecycle` reports, and the library's names that the recorder's crate needs.

use crate::library::recorder as known;

pub const RESOURCE_READER: (&str, &str) = known::RESOURCE_READER;
pub const ENABLED_FIELD: (&str, &str) = known::ENABLED_FIELD;
pub const HANDLERS_PACKAGE: &str = known::HANDLERS_PACKAGE;
pub const LIBRARY_EVENT_PACKAGES: [&str; 2] = known::LIBRARY_EVENT_PACKAGES;
pub const EVENTS_OF_REDEFINED_CLASSES: [&str; 4] = known::EVENTS_OF_REDEFINED_CLASSES;
pub const MIRROR_ANNOTATION: &str = known::MIRROR_ANNOTATION;
pub const REGISTERED_ANNOTATION: &str = known::REGISTERED_ANNOTATION;
pub const SETTING_ANNOTATION: &str = known::SETTING_ANNOTATION;
pub use known::{BASE_EVENT, EVENT, INSTRUMENT, REGISTER};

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
