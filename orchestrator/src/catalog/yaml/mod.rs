//! Reads a YAML catalog: its documents, their `defaults`, and each entry once for each point of its `matrix`.

pub mod document;
mod entry;
pub mod fields;
pub mod keys;
mod scope;
mod steps;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use self::document::{Fault, File, Node, Place};
use self::fields::Fields;
use self::scope::{Checked, Scope};
use super::discover::CatalogFile;
use super::{Mistakes, Test};

pub const MAX_TESTS_IN_FILE: usize = 100_000;

/// Every test has its own copy of its entry and of the defaults, so a small file could fill the memory.
const MAX_EXPANDED_BYTES: usize = 256 << 20;

/// Finding a mistake's line reads the file again, and ten are enough to be going on with.
const MAX_MISTAKES: usize = 10;

pub(super) fn load(catalog: &CatalogFile) -> Result<Vec<Test>, Mistakes> {
    let file = File::read(&catalog.shown).map_err(|mistake| Mistakes(vec![mistake]))?;
    let mut loader = Loader {
        catalog,
        file: &file,
        checked: Checked::default(),
        ids: HashMap::new(),
        tests: Vec::new(),
        expanded_bytes: 0,
        faults: Vec::new(),
    };
    for document in &file.documents {
        let read = loader.document(document);
        loader.note(read);
    }
    if loader.faults.is_empty() {
        Ok(loader.tests)
    } else {
        Err(Mistakes(loader.faults.into_iter().map(|fault| file.mistake(fault)).collect()))
    }
}

struct Loader<'a> {
    catalog: &'a CatalogFile,
    file: &'a File,
    checked: Checked,
    ids: HashMap<&'a str, Place>,
    tests: Vec<Test>,
    expanded_bytes: usize,
    faults: Vec<Fault>,
}

impl<'a> Loader<'a> {
    /// A mistake in `defaults` is met by every test, and reported once.
    fn note(&mut self, result: Result<(), Fault>) {
        self.faults.extend(result.err().filter(|fault| !self.faults.contains(fault)));
    }

    fn document(&mut self, document: &'a Node) -> Result<(), Fault> {
        let top = Fields::new([document], keys::FILE)?;
        let defaults = Fields::new(top.one("defaults"), keys::DEFAULTS)?;
        for node in top.all("tests") {
            if self.faults.len() < MAX_MISTAKES {
                let read = defaults.clone().under(node, keys::TEST).and_then(|fields| self.entry(node, &fields));
                self.note(read);
            }
        }
        Ok(())
    }

    fn entry(&mut self, node: &Node, fields: &Fields<'a>) -> Result<(), Fault> {
        let id = self.unique_id(fields.one("id").ok_or_else(|| node.fault("the test has no `id`"))?)?;
        let folder = self.catalog.absolute.parent().unwrap_or(&self.catalog.absolute);
        let points = self.make_room(node, fields).and_then(|()| combinations(fields))?;
        let mut names = HashSet::new();
        for parameters in points {
            let scope = Scope { folder, parameters: &parameters, checked: &self.checked };
            let test = entry::read(node, fields, &scope)?;
            let name = format!("{}/{id}{}", self.catalog.name, suffix(&parameters));
            if !names.insert(name.clone()) {
                let matrix = fields.one("matrix").unwrap_or(node);
                return Err(matrix.fault(format!("the matrix repeats the combination {}", suffix(&parameters))));
            }
            self.tests.push(Test { name, id: id.to_owned(), file: self.catalog.absolute.clone(), parameters, ..test });
        }
        Ok(())
    }

    /// Checks the limits before the entry's matrix is expanded.
    fn make_room(&mut self, node: &Node, fields: &Fields) -> Result<(), Fault> {
        let axes = fields.entries("matrix")?;
        let points = axes.values().fold(1usize, |size, (_, values)| size.saturating_mul(values.items().len().max(1)));
        let copied = keys::TEST.iter().filter(|key| key.name != "matrix").flat_map(|key| fields.each(key.name));
        let own_values =
            axes.values().map(|(key, values)| key.weight() + values.weight() / values.items().len().max(1));
        let bytes = points.saturating_mul(copied.map(Node::weight).chain(own_values).sum());
        let limit = if points > MAX_TESTS_IN_FILE - self.tests.len() {
            format!("{MAX_TESTS_IN_FILE} tests")
        } else if bytes > MAX_EXPANDED_BYTES - self.expanded_bytes {
            format!("{} MiB", MAX_EXPANDED_BYTES >> 20)
        } else {
            self.expanded_bytes += bytes;
            return Ok(());
        };
        let cause = format!("with its matrices and defaults expanded, the file is past the limit of {limit}");
        Err(fields.one("matrix").unwrap_or(node).fault(cause))
    }

    fn unique_id(&mut self, node: &'a Node) -> Result<&'a str, Fault> {
        let id = node.text()?;
        if id.trim().is_empty() {
            return Err(node.fault("the `id` is empty"));
        }
        let first = *self.ids.entry(id).or_insert(node.place);
        if first != node.place {
            let line = self.file.line(first).map(|line| format!("; it is first used on line {line}"));
            return Err(node.fault(format!("the id `{id}` is repeated{}", line.unwrap_or_default())));
        }
        Ok(id)
    }
}

/// Every point of the entry's matrix, the last axis changing fastest. Without a matrix, one point with no axes.
fn combinations(fields: &Fields) -> Result<Vec<IndexMap<String, String>>, Fault> {
    let mut points = vec![IndexMap::new()];
    for (axis, (key, values)) in fields.entries("matrix")? {
        let values: Vec<&str> = values.items().iter().map(Node::text).collect::<Result<_, _>>()?;
        if values.is_empty() {
            return Err(key.fault(format!("the axis `{axis}` has no values")));
        }
        let with = |point: &IndexMap<String, String>, value: &str| {
            point.clone().into_iter().chain([(axis.to_owned(), value.to_owned())]).collect()
        };
        points = points.iter().flat_map(|point| values.iter().map(move |value| with(point, value))).collect();
    }
    Ok(points)
}

fn suffix(parameters: &IndexMap<String, String>) -> String {
    let pairs: Vec<_> = parameters.iter().map(|(axis, value)| format!("{axis}={value}")).collect();
    if pairs.is_empty() { String::new() } else { format!("[{}]", pairs.join(",")) }
}
