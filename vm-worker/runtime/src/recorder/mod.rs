//! The flight recorder: events go from each thread's buffer through a bounded store into the chunks of a JFR file.
//!
//! The library's `jdk.jfr` decides what is enabled and where chunks go. A constant is encoded when an event first
//! names it, so nothing that waits to be written points at metadata, and classes may be unloaded at any time.
//! Nothing here is set up before the library asks for it.

pub(crate) mod allocation;
pub mod buffer;
mod chunk;
pub mod constants;
mod datum;
pub mod encoder;
mod encoding;
mod event;
pub mod event_classes;
pub mod exclusion;
pub mod output;
pub mod probes;
pub mod sampler;
pub mod schema;
pub mod settings;
mod store;
mod trace;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32};

pub use datum::{Datum, Fields};
pub use event::{Event, stack_trace_key};
pub use settings::Kind;

use crate::{ClassRef, process};

pub const TICKS_PER_SECOND: i64 = 1_000_000_000;

/// The `nanoTime` of tick zero, which is the VM's start, once the library has created its recorder.
static ORIGIN: AtomicI64 = AtomicI64::new(0);

/// The recorder's part of a thread.
#[derive(Default)]
pub(crate) struct ThreadState {
    pub(crate) allocations: allocation::Sampling,
    buffers: parking_lot::Mutex<buffer::Buffers>,
    is_excluded: AtomicBool,
    /// The execution samples that it takes at its next poll.
    samples_due: AtomicU32,
}

pub fn create() {
    if !is_created() {
        settings::apply_options(&process::options().recorder);
        ORIGIN.store(process::nano_time() - process::uptime().as_nanos() as i64, Relaxed);
    }
}

pub fn is_created() -> bool {
    ORIGIN.load(Relaxed) != 0
}

/// The recorder's clock. Until there is a recorder it is not read, and zero tells the library that no time was taken.
pub extern "C" fn ticks() -> i64 {
    match ORIGIN.load(Relaxed) {
        0 => 0,
        origin => process::nano_time() - origin,
    }
}

/// The world is stopped, and the classes are about to be freed.
pub(crate) fn forget_dead(classes: &[ClassRef]) {
    event_classes::count_unloaded(classes);
    constants::forget_dead();
}
