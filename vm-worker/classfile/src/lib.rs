//! Parses, analyses and verifies Java class files. Does no I/O and never panics on bad input.
#![forbid(unsafe_code)]

mod types;

pub use types::{BasicType, Kind, Signature};
