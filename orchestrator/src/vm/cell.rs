//! A JDK, a VM and flags.

use indexmap::IndexMap;

use super::Vm;
use crate::error::Result;

/// One way to run every test: a VM on its JDK, and flags.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// Unique in a run. A case's name ends in `@` and this.
    pub name: String,
    pub vm: Vm,
    pub flags: Vec<String>,
    /// Its values on the axes of the run's matrix.
    pub axes: IndexMap<String, String>,
}

impl Cell {
    /// The axis whose values are JDKs.
    pub const JDK_AXIS: &str = "jdk";

    pub fn new(vm: Vm, flags: Vec<String>) -> Cell {
        Cell { name: vm.name.clone(), vm, flags, axes: IndexMap::new() }
    }

    /// Names it after its JDK too.
    pub fn on_jdk(mut self, jdk: &str) -> Cell {
        self.name = format!("{}+{jdk}", self.name);
        self.axes.entry("vm".to_owned()).or_insert_with(|| self.vm.name.clone());
        self.axes.insert(Cell::JDK_AXIS.to_owned(), jdk.to_owned());
        self
    }

    pub fn as_it_is_now(&self) -> Result<Cell> {
        Ok(Cell { vm: self.vm.as_it_is_now()?, ..self.clone() })
    }

    /// The distinct builds of these cells, each with the names of its VMs: `hotspot: 25.0.3+9-LTS (Eclipse Adoptium)`.
    pub fn builds(cells: &[Cell]) -> Vec<String> {
        let mut builds = IndexMap::<String, Vec<String>>::new();
        for Cell { vm, axes, .. } in cells {
            let name = axes.get(Cell::JDK_AXIS).map_or(vm.name.clone(), |jdk| format!("{}+{jdk}", vm.name));
            let compiler = vm.compile_jdk.as_ref().map(|jdk| format!(", compiled by {}", jdk.describe()));
            let names = builds.entry(vm.jdk.describe() + &compiler.unwrap_or_default()).or_default();
            if !names.contains(&name) {
                names.push(name);
            }
        }
        builds.into_iter().map(|(build, names)| format!("{}: {build}", names.join(", "))).collect()
    }
}
