//! The run folder, which is the only stored state.
//!
//! Its journal is the truth and is only appended to. Everything else is derived from the journal and replaced atomically.
//! Paths in the records are relative to the folder, so it can be moved.

pub mod bounds;
mod case_result;
mod concealment;
mod error;
mod folder;
mod harvest;
pub mod history;
mod inside;
mod journal;
mod measured;
mod merge;
mod near_timeout;
mod quarantine;
mod record;
mod replay;
mod run;
mod schema;
mod shelf;
mod syncer;

pub use stressctl_journal::FORMAT;
pub use stressctl_journal::attempt::{LaunchMode, MethodResult, Span, Status, Turn};
pub use stressctl_journal::measurement::*;
pub use stressctl_journal::outcomes::*;
pub use stressctl_journal::run::{Ending, Stop};

pub use self::case_result::{CaseResult, FailureRate};
pub use self::error::StoreError;
pub use self::folder::*;
pub use self::harvest::{Finding, Harvest};
pub use self::inside::open_inside;
pub use self::journal::{Entry, Journal, declarations};
pub use self::measured::{Measured, Secondary};
pub use self::merge::{Merger, carry_over};
pub use self::near_timeout::NearTimeout;
pub use self::quarantine::{KnownState, Quarantine};
pub use self::record::*;
pub use self::run::{Counts, Run};
pub use self::shelf::{Shelf, Shelved};
