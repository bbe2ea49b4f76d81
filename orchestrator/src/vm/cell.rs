//! A VM with flags.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Vm;

/// One way to run every test: a VM and its flags.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Unique in a run. A case's name ends in `@` and this.
    pub name: String,
    pub vm: Vm,
    pub flags: Vec<String>,
    /// Its values on the axes of the run's matrix.
    #[serde(default)]
    pub axes: IndexMap<String, String>,
}

impl Cell {
    pub fn new(vm: Vm, flags: Vec<String>) -> Cell {
        Cell { name: vm.name.clone(), vm, flags, axes: IndexMap::new() }
    }
}
