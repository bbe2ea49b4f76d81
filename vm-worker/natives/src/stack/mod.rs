//! What the library learns from a thread's frames: traces, callers and privileges.

mod callers;
pub(crate) mod elements;
pub(crate) mod frame_info;
mod privileges;
mod scoped_values;
mod thread_snapshot;
pub(crate) mod walker;
