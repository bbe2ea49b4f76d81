//! What the VM prints while a program runs: plain lines, and the tagged ones of `-Xlog`.

pub mod clock;
mod file;
mod streams;
mod unified;

pub use streams::{err, out, out_lines, warn};
pub(crate) use unified::start;
pub use unified::{change, config, is_enabled, rotate, write};
pub use vm_options::log::{Level, TagSet};
