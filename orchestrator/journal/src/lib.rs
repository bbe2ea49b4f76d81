//! The records of `journal.jsonl`, which is all that is stored of a run. Every later release must read what any release
//! has written, so in this crate a new field needs a default, and nothing is renamed or removed.
//!
//! The runner works with types of its own for tests, settings and cells, and converts them in its `store/schema`. A
//! refactoring there cannot change the format, and the fields' meanings are documented there. What is only ever recorded,
//! such as a status or a score, has no second type. Instants are milliseconds since the Unix epoch.

pub mod attempt;
pub mod bench;
pub mod hunt;
pub mod jtreg;
pub mod measurement;
pub mod outcomes;
pub mod run;
pub mod settings;
pub mod test;

use serde::{Deserialize, Serialize};

use self::attempt::{Attempt, Turn};
use self::run::{Cell, Ending, Header, Sitting};
use self::test::Test;

/// The version of the run folder's format that we write, and the newest that we read.
pub const FORMAT: u32 = 1;

/// One line. Its only key names its kind.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Run(Box<Header>),
    Sitting(Box<Sitting>),
    Cell(Box<Cell>),
    Test(Box<Test>),
    Case { test: String, cell: String, skip: Option<String> },
    Started { turn: Turn, at_ms: u64 },
    Attempt(Box<Attempt>),
    End(Ending),
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
