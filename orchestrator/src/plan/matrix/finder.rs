//! The axes `vm` and `jdk`, from the matrix file and the command line together.

use std::path::Path;

use indexmap::IndexMap;

use super::{Axis, Choice, Meaning, insert, named_values};
use crate::catalog::yaml::document::{Fault, Node};
use crate::error::Result;
use crate::vm::{JdkChoice, JdkOptions, NamedJdk, VM_WORKER, Vm, split_label};

/// The name of the value of `jdk` that leaves the choice to the environment.
const DEFAULT_JDK: &str = "default";

pub struct Finder<'a> {
    /// Of the matrix file.
    folder: &'a Path,
    /// The command line's, by their names.
    pub vms: IndexMap<String, String>,
    pub jdks: Vec<NamedJdk>,
    jdks_name_cells: bool,
    base: JdkChoice,
}

impl<'a> Finder<'a> {
    pub fn new(folder: &'a Path, vms: &[String], options: &JdkOptions) -> Result<Finder<'a>> {
        let (base, jdks) = (options.base()?, options.named()?);
        let resolved = Vm::resolve_all(vms, &jdks.first().map_or(base.clone(), |jdk| base.with(jdk)))?;
        let vms = resolved.into_iter().map(|vm| vm.name).zip(vms.iter().cloned()).collect();
        Ok(Finder { folder, vms, jdks, jdks_name_cells: options.names_cells(), base })
    }

    pub(super) fn vm_axis<'n>(&self, values: Option<&'n Node>, document: &'n Node) -> Result<Axis<'n>, Fault> {
        let Some(values) = values else {
            let default = IndexMap::from([(VM_WORKER.to_owned(), VM_WORKER.to_owned())]);
            let vms = if self.vms.is_empty() { default } else { self.vms.clone() };
            let choice = |text| Choice { node: document, meaning: Meaning::Vm(text) };
            return Ok(vms.into_iter().map(|(name, text)| (name, choice(text))).collect());
        };
        let mut axis = Axis::new();
        for (label, node) in named_values(values)? {
            let written = if node.is_null() { label.as_deref().unwrap_or_default() } else { node.text()? };
            let (label, target) = label.as_deref().map_or_else(|| split_label(written), |label| (Some(label), written));
            let target =
                if target.contains('/') { crate::process::text(self.folder.join(target)) } else { target.into() };
            let name = match label {
                Some(label) => label.to_owned(),
                None if [VM_WORKER, crate::vm::HOTSPOT].contains(&target.as_str()) => target.clone(),
                None => resolve(&target, &self.base, node)?.name,
            };
            // A VM that is replaced or left out need not exist.
            let text = if self.vms.is_empty() { Some(target) } else { self.vms.get(&name).cloned() };
            insert(&mut axis, name, Choice { node, meaning: text.map_or(Meaning::LeftOut, Meaning::Vm) })?;
        }
        Ok(axis)
    }

    pub(super) fn jdk_axis<'n>(&self, values: Option<&'n Node>, document: &'n Node) -> Result<Axis<'n>, Fault> {
        let of = |jdk: &NamedJdk, is_named| Meaning::Jdk { choice: self.base.with(jdk), is_named };
        let default = || Meaning::Jdk { choice: self.base.clone(), is_named: false };
        let Some(values) = values else {
            let mut meanings: Vec<_> =
                self.jdks.iter().map(|jdk| (&*jdk.name, of(jdk, self.jdks_name_cells))).collect();
            if meanings.is_empty() {
                meanings.push((DEFAULT_JDK, default()));
            }
            let entry = |(name, meaning): (&str, _)| (name.to_owned(), Choice { node: document, meaning });
            return Ok(meanings.into_iter().map(entry).collect());
        };
        let mut axis = Axis::new();
        for (label, node) in named_values(values)? {
            let find = || {
                let folder = self.folder.join(node.text()?);
                NamedJdk::new(label.as_deref(), &folder, "the axis `jdk`")
                    .map_err(|error| node.fault(error.to_string()))
            };
            let name = match &label {
                Some(label) => label.clone(),
                None if node.is_null() => DEFAULT_JDK.to_owned(),
                None => find()?.name,
            };
            // A JDK that is replaced or left out need not exist.
            let meaning = match self.jdks.iter().find(|given| given.name == name) {
                Some(given) => of(given, !node.is_null()),
                None if !self.jdks.is_empty() => Meaning::LeftOut,
                None if node.is_null() => default(),
                None => of(&find()?, true),
            };
            insert(&mut axis, name, Choice { node, meaning })?;
        }
        Ok(axis)
    }
}

pub(super) fn resolve(text: &str, choice: &JdkChoice, source: &Node) -> Result<Vm, Fault> {
    Vm::resolve(text, choice).map_err(|error| source.fault(error.to_string().replacen("--vm ", "", 1)))
}
