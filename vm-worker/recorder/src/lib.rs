//! The flight recorder: events go from each thread's buffer through a bounded store into the chunks of a JFR file.
//!
//! The library's `jdk.jfr` decides what is enabled and where chunks go. A constant is encoded when an event first
//! names it, so nothing that waits to be written points at metadata, and classes may be unloaded at any time.
//! Only event classes are looked after before the library asks for a recorder.

mod allocation;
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
pub mod stack_filters;
mod store;
mod trace;
mod virtual_threads;

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

pub use datum::{Datum, Fields};
pub use event::{Event, stack_trace_key};
pub use settings::Kind;
use vm_runtime::events::clock;
pub use vm_runtime::events::clock::{is_running as is_created, ticks};
use vm_runtime::thread::Shared;
use vm_runtime::{ClassRef, events, process};

pub const TICKS_PER_SECOND: i64 = 1_000_000_000;

/// The recorder's part of a thread.
#[derive(Default)]
struct ThreadState {
    buffers: parking_lot::Mutex<buffer::Buffers>,
    is_excluded: AtomicBool,
    /// The execution samples that it takes at its next poll.
    samples_due: AtomicU32,
    /// What it had allocated at its last `ObjectAllocationSample`.
    weighed_bytes: AtomicU64,
}

fn state(thread: &Shared) -> &ThreadState {
    thread.attachment()
}

/// Call once, before the VM boots: an event class may be defined long before a recording begins.
pub fn install() {
    events::BOOT_CLASS_PARSED.subscribe(event_classes::adapt_library);
    events::CLASS_DERIVING.subscribe(event_classes::instrument);
    events::CLASS_INITIALIZING.subscribe(event_classes::register);
    events::CLASSES_UNLOADED.subscribe(forget_dead);
    events::IS_DORMANT.subscribe(event_classes::is_added_method);
}

pub fn create() {
    static CREATION: std::sync::Once = std::sync::Once::new();
    CREATION.call_once(|| {
        settings::apply_options(&process::options().recorder);
        clock::start();
        probes::subscribe();
    });
}

/// The world is stopped, and the classes are about to be freed.
fn forget_dead(classes: &[ClassRef]) {
    event_classes::count_unloaded(classes);
    constants::forget_dead();
}
