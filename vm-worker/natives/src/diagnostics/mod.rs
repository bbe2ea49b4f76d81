//! What the VM tells about itself: thread dumps and crash files, in the layouts that tools for HotSpot read.

mod crash;
mod crash_file;
mod dump;
mod mapped_fault;
mod native_error;
mod on_error;
pub(crate) mod snapshot;

pub(crate) use crash::{abort, install_crash_handlers};
pub use dump::thread_dump;
pub(crate) use native_error::{fatal_native_error, print_stack};
pub use on_error::run_commands;
