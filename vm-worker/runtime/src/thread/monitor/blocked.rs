//! How far a thread has come in entering a monitor or waiting in it.

use std::time::Duration;

use super::inflated::{MonitorRef, Ticket};
use crate::Handle;
use crate::events::Start;
use crate::thread::Thread;

/// A user of a monitor that does not own it yet. An unmounted thread keeps this with its frames.
#[derive(Clone, Copy)]
pub(crate) struct Blocked {
    pub(super) monitor: MonitorRef,
    pub(super) ticket: Ticket,
    pub(super) start: Start,
    pub(super) stage: Stage,
}

/// `entries` are those beyond the first that `wait` has given up.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Entering,
    Waiting { entries: u32, timeout: Option<Duration> },
    Reentering { entries: u32, was_notified: bool },
}

impl Blocked {
    pub fn object(&self, reader: &Thread) -> Handle {
        reader.handle(self.monitor.object())
    }
}
