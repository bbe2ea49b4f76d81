//! Reads a YAML catalog: its documents, their `defaults`, and each entry once for each point of its `matrix`.

mod annotated;
mod bench;
pub mod document;
mod entry;
pub mod fields;
pub mod keys;
mod scope;
mod steps;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use self::bench::Within;
use self::document::{Fault, File, Node, Place};
use self::fields::Fields;
use self::scope::{Checked, Scope};
pub use self::steps::class_in;
use super::{CatalogFile, Mistake, Mistakes, Test};
use crate::annotated::Reader;
use crate::bench::Overrides;

const MAX_TESTS_IN_FILE: usize = 100_000;

/// Every test has its own copy of its entry and of the defaults, so a small file could fill the memory.
const MAX_EXPANDED_BYTES: usize = 256 << 20;

/// Finding a mistake's line reads the file again, and ten are enough to be going on with.
const MAX_MISTAKES: usize = 10;

pub fn load(catalog: &CatalogFile, overrides: &Overrides, reader: &Reader) -> Result<Vec<Test>, Mistakes> {
    let file = File::read(&catalog.shown).map_err(|mistake| Mistakes(vec![mistake]))?;
    let mut loader = Loader {
        catalog,
        overrides,
        reader,
        file: &file,
        checked: Checked::default(),
        ids: HashMap::new(),
        tests: Vec::new(),
        bounds: Vec::new(),
        expanded_bytes: 0,
        faults: Vec::new(),
    };
    for document in &file.documents {
        let read = loader.document(document);
        loader.note(read);
    }
    if loader.faults.is_empty() {
        let resolved = loader.resolve_bounds();
        loader.note(resolved);
    }
    if loader.faults.is_empty() && loader.tests.is_empty() {
        let cause = "the catalog holds no test; list some under `tests`, or remove the file".to_owned();
        Err(Mistakes(vec![Mistake { file: catalog.shown.clone(), position: None, cause }]))
    } else if loader.faults.is_empty() {
        Ok(loader.tests)
    } else {
        Err(Mistakes(loader.faults.into_iter().map(|fault| file.mistake(fault)).collect()))
    }
}

/// Each has at least one value.
type Axes<'a> = IndexMap<&'a str, Vec<&'a str>>;

struct Loader<'a> {
    catalog: &'a CatalogFile,
    overrides: &'a Overrides,
    reader: &'a Reader,
    file: &'a File,
    checked: Checked,
    ids: HashMap<&'a str, Place>,
    tests: Vec<Test>,
    /// Each with its test's place.
    bounds: Vec<(usize, Within<'a>)>,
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
        let bench = bench::fields(fields)?;
        let axes = self.axes(fields, bench.as_ref())?;
        self.make_room(node, fields, &axes)?;
        let mut names = HashSet::new();
        for parameters in combinations(&axes) {
            let scope = Scope { folder, parameters: &parameters, checked: &self.checked };
            let mut written = entry::read(node, fields, &scope)?;
            let point = annotated::Entry { node, fields, scope: &scope, overrides: self.overrides };
            let tests = match (point.expand(&written, self.reader)?, &bench) {
                (Some(declared), _) => declared,
                (None, Some(bench)) => {
                    bench::read(fields, bench, &scope, self.overrides, &mut written)?;
                    vec![written]
                }
                (None, None) => vec![written],
            };
            for test in tests {
                for within in bench.iter().flat_map(|bench| bench.all("within")) {
                    self.bounds.push((self.tests.len(), Within::read(within, &scope)?));
                }
                let parameters = parameters.clone().into_iter().chain(test.parameters).collect();
                let name = format!("{}/{id}{}", self.catalog.name, suffix(&parameters));
                if !names.insert(name.clone()) {
                    let matrix = fields.one("matrix").unwrap_or(node);
                    return Err(matrix.fault(format!("the matrix repeats the combination {}", suffix(&parameters))));
                }
                let file = self.catalog.absolute.clone();
                self.tests.push(Test { name, id: id.to_owned(), file, parameters, ..test });
            }
        }
        Ok(())
    }

    /// Those of the entry's `matrix`, then its benchmark's `params`.
    fn axes(&self, fields: &Fields<'a>, bench: Option<&Fields<'a>>) -> Result<Axes<'a>, Fault> {
        let matrix = fields.entries("matrix")?.into_iter().map(|entry| (entry, None));
        let params = bench::params(bench)?.into_iter().map(|entry| (entry, self.overrides.values_of(entry.0)));
        let mut axes = Axes::new();
        for ((axis, (key, written)), given) in matrix.chain(params) {
            let values = given.map_or_else(|| written.items().iter().map(Node::text).collect(), Ok)?;
            if values.is_empty() {
                return Err(key.fault(format!("the axis `{axis}` has no values")));
            }
            if axes.insert(axis, values).is_some() {
                return Err(key.fault(format!("`{axis}` is also an axis of the test's `matrix`")));
            }
        }
        Ok(axes)
    }

    fn resolve_bounds(&mut self) -> Result<(), Fault> {
        if self.bounds.is_empty() {
            return Ok(());
        }
        let entries = self.tests.chunk_by(|a, b| a.id == b.id).map(|points| (points[0].id.as_str(), points)).collect();
        let resolve = |(place, within): &(usize, Within)| within.resolve(&self.tests[*place], &entries, self.overrides);
        let resolved = self.bounds.iter().map(resolve).collect::<Result<Vec<_>, _>>()?;
        for ((place, _), bound) in self.bounds.iter().zip(resolved) {
            self.tests[*place].bench.iter_mut().for_each(|bench| bench.bounds.extend(bound.clone()));
        }
        Ok(())
    }

    /// Checks the limits before the entry's matrix is expanded.
    fn make_room(&mut self, node: &Node, fields: &Fields, axes: &Axes) -> Result<(), Fault> {
        let points = axes.values().fold(1usize, |size, values| size.saturating_mul(values.len()));
        let copied = keys::TEST.iter().filter(|key| key.name != "matrix").flat_map(|key| fields.each(key.name));
        let weight = |text: &&str| size_of::<String>() + text.len();
        let own_values =
            axes.iter().map(|(axis, values)| weight(axis) + values.iter().map(weight).sum::<usize>() / values.len());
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
pub fn combinations(axes: &Axes) -> Vec<IndexMap<String, String>> {
    let mut points = vec![IndexMap::new()];
    for (&axis, values) in axes {
        let with = |point: &IndexMap<String, String>, value: &str| {
            point.clone().into_iter().chain([(axis.to_owned(), value.to_owned())]).collect()
        };
        points = points.iter().flat_map(|point| values.iter().map(move |value| with(point, value))).collect();
    }
    points
}

/// `[size=1,kind=a]`: how a test's name ends.
pub fn suffix(parameters: &IndexMap<String, String>) -> String {
    let pairs: Vec<_> = parameters.iter().map(|(axis, value)| format!("{axis}={value}")).collect();
    if pairs.is_empty() { String::new() } else { format!("[{}]", pairs.join(",")) }
}
