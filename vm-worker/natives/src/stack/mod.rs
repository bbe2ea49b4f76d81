//! What the library learns from a thread's frames: traces, callers and privileges.

mod callers;
pub(crate) mod elements;
mod privileges;
mod walker;
