//! `stressctl schema`

use crate::catalog::yaml::keys;
use crate::error::{Exit, Result};

pub fn execute() -> Result<Exit> {
    super::print(|out| writeln!(out, "{:#}", keys::schema())).map(|()| Exit::Success)
}
