//! Which build each cell tested, and where that differs between two runs.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::verdicts::Verdicts;
use crate::store::Run;
use crate::vm::Cell;

/// By the cell's name.
pub type Builds = IndexMap<String, String>;

#[derive(Clone, Serialize, Deserialize)]
pub struct BuildChange {
    cells: Vec<String>,
    old: String,
    new: String,
}

/// None in a run folder from before builds were recorded, whose version alone cannot tell two builds apart.
pub fn name(cell: &Cell) -> Option<String> {
    (!cell.vm.jdk.build.is_empty()).then(|| cell.vm.jdk.describe())
}

pub fn of(run: &Run) -> Builds {
    run.header.cells.iter().filter_map(|cell| Some((cell.name.clone(), name(cell)?))).collect()
}

impl BuildChange {
    pub fn between(old: &Run, new: &Run) -> Vec<BuildChange> {
        let old = of(old);
        BuildChange::gather(&of(new), |cell| old.get(cell))
    }

    /// Each cell against the latest of the earlier runs that had it.
    pub fn since(earlier: &[Verdicts], now: &Verdicts) -> Vec<BuildChange> {
        BuildChange::gather(&now.builds, |cell| earlier.iter().find_map(|run| run.builds.get(cell)))
    }

    /// A matrix has many cells on one build, and they make one change.
    fn gather<'a>(builds: &Builds, old_build: impl Fn(&str) -> Option<&'a String>) -> Vec<BuildChange> {
        let mut changes = IndexMap::<_, Vec<String>>::new();
        for (cell, new) in builds {
            if let Some(old) = old_build(cell).filter(|&old| old != new) {
                changes.entry((old.clone(), new.clone())).or_default().push(cell.clone());
            }
        }
        changes.into_iter().map(|((old, new), cells)| BuildChange { cells, old, new }).collect()
    }
}

impl fmt::Display for BuildChange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}  {} -> {}", self.cells.join(", "), self.old, self.new)
    }
}
