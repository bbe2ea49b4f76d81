//! The run folder, which is the only stored state.
//!
//! Its journal is the truth and is only appended to. Everything else is derived from the journal and replaced atomically.
//! Paths in the records are relative to the folder, so it can be moved.

mod folder;
pub mod history;
mod inside;
mod journal;
mod measurement;
mod merge;
mod record;
mod run;
mod shelf;

pub use self::folder::*;
pub use self::inside::open_inside;
pub use self::journal::{Entry, FORMAT, JOURNAL_FILE, Journal};
pub use self::measurement::*;
pub use self::merge::{Merger, carry_over};
pub use self::record::*;
pub use self::run::{CaseResult, Counts, FailureRate, Run};
pub use self::shelf::{Shelf, Shelved};
