//! Reads a matrix file into cells: every combination of its axes' values, less `exclude`, plus `include`.

mod finder;

use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;

use self::finder::Finder;
use super::{PlanError, conflicts};
use crate::catalog::Mistakes;
use crate::catalog::yaml::document::{Fault, File, Node, Value};
use crate::catalog::yaml::fields::Fields;
use crate::catalog::yaml::keys::{Form, Key, key};
use crate::error::{Result, nearest_or_all};
use crate::secrets::Holder;
use crate::vm::{Cell, JdkChoice, JdkOptions, Vm};

const MAX_CELLS: usize = 10_000;

/// The axes whose values are VMs and JDKs. Those of the others are flags.
const VM: &str = "vm";
const JDK: &str = Cell::JDK_AXIS;

/// What an entry of `include` can have beside axes.
const EXTRAS: [&str; 2] = ["name", "flags"];

const KEYS: &[Key] = &[
    key(
        "axes",
        Form::ScalarsByName,
        "Each axis's values by name: VMs under `vm`, JDKs under `jdk`, and flags under any other",
    ),
    key("exclude", Form::ScalarsByName, "Combinations to leave out"),
    key("include", Form::ScalarsByName, "Cells to add"),
];

/// A value on an axis.
struct Choice<'a> {
    node: &'a Node,
    meaning: Meaning,
}

enum Meaning {
    Flags(Vec<String>),
    /// As `--vm` takes it.
    Vm(String),
    /// `is_named` says whether cells take its name.
    Jdk {
        choice: JdkChoice,
        is_named: bool,
    },
    /// By `--vm` or `--jdk`.
    LeftOut,
}

type Axis<'a> = IndexMap<String, Choice<'a>>;

/// For each axis, the places of some of its values.
type Span = Vec<Vec<usize>>;

struct Matrix<'a> {
    /// The VMs come first, then the JDKs.
    axes: IndexMap<&'a str, Axis<'a>>,
    cells: IndexMap<String, Cell>,
    /// The VMs and JDKs that have a cell, by axis and name.
    used: HashSet<(&'static str, String)>,
}

/// `vms` and `jdks` are those of the command line. They are the axis of a matrix that lacks it; otherwise each stands in
/// for the value of its name, and the others' cells are left out.
pub fn load(path: &Path, vms: &[String], jdks: &JdkOptions) -> Result<Vec<Cell>> {
    let file = File::read(path).map_err(|mistake| Mistakes(vec![mistake]))?;
    let finder = Finder::new(path.parent().unwrap_or(Path::new("")), vms, jdks)?;
    let mut documents = file.documents.iter().filter(|document| !document.is_null());
    let (Some(document), None) = (documents.next(), documents.next()) else {
        return Err(PlanError::NotAMatrix(path.to_owned()).into());
    };
    let matrix = Matrix::read(document, &finder).map_err(|fault| Mistakes(vec![file.mistake(fault)]))?;
    let given_vms = finder.vms.keys().map(|name| (VM, "VM", name));
    for (axis, noun, name) in given_vms.chain(finder.jdks.iter().map(|jdk| (JDK, "JDK", &jdk.name))) {
        if !matrix.used.contains(&(axis, name.clone())) {
            let names = Vec::from_iter(matrix.axes[axis].keys().map(String::as_str)).join(", ");
            return Err(PlanError::NotInMatrix { file: path.to_owned(), axis, noun, name: name.clone(), names }.into());
        }
    }
    Ok(matrix.cells.into_values().collect())
}

impl<'a> Matrix<'a> {
    fn read(document: &'a Node, finder: &Finder) -> Result<Matrix<'a>, Fault> {
        let fields = Fields::new([document], KEYS)?;
        let declared = fields.entries("axes")?;
        if declared.is_empty() {
            return Err(document.fault("a matrix needs `axes`"));
        }
        let values_of = |axis| declared.get(axis).map(|&(_, values)| values);
        let (vms, jdks) = (finder.vm_axis(values_of(VM), document)?, finder.jdk_axis(values_of(JDK), document)?);
        let mut axes = IndexMap::from([(VM, vms), (JDK, jdks)]);
        for (&name, &(key, values)) in declared.iter().filter(|&(name, _)| ![VM, JDK].contains(name)) {
            if EXTRAS.contains(&name) {
                return Err(key.fault(format!("`include` needs the word `{name}`; call the axis something else")));
            }
            axes.insert(name, flag_axis(values)?);
        }
        if let Some((name, _)) = axes.iter().find(|(_, axis)| axis.is_empty()) {
            return Err(declared[name].0.fault(format!("the axis `{name}` has no values")));
        }

        let mut matrix = Matrix { axes, cells: IndexMap::new(), used: HashSet::new() };
        let every = |axis: &Axis| (0..axis.len()).collect();
        let excluded = fields.all("exclude").map(|entry| matrix.span(entry, &[], every));
        let excluded = excluded.collect::<Result<Vec<_>, _>>()?;
        for point in points(&matrix.axes.values().map(every).collect(), document)? {
            if !excluded.iter().any(|span| span.iter().zip(&point).all(|(places, place)| places.contains(place))) {
                matrix.add(&point, None)?;
            }
        }
        for entry in fields.all("include") {
            let span = matrix.span(entry, &EXTRAS, |_| vec![0])?;
            points(&span, entry)?.iter().try_for_each(|point| matrix.add(point, Some(entry)))?;
        }
        if matrix.cells.is_empty() && finder.vms.is_empty() && finder.jdks.is_empty() {
            return Err(document.fault("`exclude` leaves no cell"));
        }
        Ok(matrix)
    }

    /// The values that an entry of `exclude` or `include` names. An axis that it does not mention gets `otherwise`.
    fn span(&self, entry: &Node, extras: &[&str], otherwise: fn(&Axis) -> Vec<usize>) -> Result<Span, Fault> {
        let mut span: Span = self.axes.values().map(otherwise).collect();
        for (name, (key, values)) in entry.entries()?.into_iter().filter(|(name, _)| !extras.contains(name)) {
            let Some((place, _, axis)) = self.axes.get_full(name) else {
                let advice = nearest_or_all(name, self.axes.keys().copied(), "there are");
                return Err(key.fault(format!("there is no axis `{name}`{advice}")));
            };
            let find = |value: &Node| {
                let text = value.text()?;
                let by_flags = || {
                    axis.values()
                        .position(|choice| matches!(&choice.meaning, Meaning::Flags(flags) if flags.join(" ") == text))
                };
                axis.get_index_of(text).or_else(by_flags).ok_or_else(|| {
                    let advice = nearest_or_all(text, axis.keys().map(String::as_str), "there are");
                    value.fault(format!("the axis `{name}` has no value `{text}`{advice}"))
                })
            };
            let values = if values.is_null() { std::slice::from_ref(values) } else { values.items() };
            span[place] = values.iter().map(find).collect::<Result<_, _>>()?;
        }
        Ok(span)
    }

    /// A value without flags is not in the cell's name, so tests keep their names and history when an axis is added.
    fn add(&mut self, point: &[usize], included: Option<&Node>) -> Result<(), Fault> {
        let Some(mut cell) = self.bare_cell(point[0], point[1])? else { return Ok(()) };
        let mut blamed = self.axes[VM][point[0]].node;
        for ((&axis, values), &place) in self.axes.iter().zip(point) {
            let (name, choice) = values.get_index(place).expect("a place on the axis");
            let Meaning::Flags(flags) = &choice.meaning else { continue };
            cell.axes.insert(axis.to_owned(), name.clone());
            if !flags.is_empty() {
                blamed = choice.node;
                extend(&mut cell, name, flags, blamed)?;
            }
        }
        if let Some(entry) = included {
            let extras = entry.entries()?;
            let flags = extras.get("flags").map_or(Ok(Vec::new()), |&(_, flags)| read_flags(flags))?;
            let name = extras.get("name").map_or_else(|| Ok(name_for(&flags)), |&(_, name)| read_name(name))?;
            if !flags.is_empty() || extras.contains_key("name") {
                extend(&mut cell, &name, &flags, entry)?;
            }
        }
        match self.cells.get(&cell.name) {
            Some(twin) if twin.flags != cell.flags => {
                Err(included.unwrap_or(blamed).fault(format!("two cells with different flags are named {}", cell.name)))
            }
            Some(_) => Ok(()),
            None => Ok(_ = self.cells.insert(cell.name.clone(), cell)),
        }
    }

    /// The cell of a VM and a JDK, by their places. A launcher that brings its own JDK has one cell for all of them.
    fn bare_cell(&mut self, vm: usize, jdk: usize) -> Result<Option<Cell>, Fault> {
        let [(vm_name, vm), (jdk_name, jdk)] =
            [(VM, vm), (JDK, jdk)].map(|(axis, place)| self.axes[axis].get_index(place).expect("a place on the axis"));
        let (Meaning::Vm(text), Meaning::Jdk { choice, is_named }) = (&vm.meaning, &jdk.meaning) else {
            return Ok(None);
        };
        let resolved = finder::resolve(text, choice, vm.node)?;
        let mut cell = Cell::new(Vm { name: vm_name.clone(), ..resolved }, Vec::new());
        cell.axes.insert(VM.to_owned(), vm_name.clone());
        self.used.insert((VM, vm_name.clone()));
        if Vm::takes_a_jdk(text) {
            self.used.insert((JDK, jdk_name.clone()));
            if *is_named {
                cell = cell.on_jdk(jdk_name);
            }
        }
        Ok(Some(cell))
    }
}

fn extend(cell: &mut Cell, name: &str, flags: &[String], source: &Node) -> Result<(), Fault> {
    cell.name = format!("{}+{name}", cell.name);
    if let Some(conflict) = conflicts::between(&cell.flags, flags).next() {
        let (earlier, later) = (conflict.earlier, conflict.later);
        return Err(source.fault(format!("{later} conflicts with {earlier} in the cell {}; exclude it", cell.name)));
    }
    cell.flags.extend_from_slice(flags);
    Ok(())
}

fn points(span: &Span, source: &Node) -> Result<Vec<Vec<usize>>, Fault> {
    if span.iter().fold(1usize, |count, places| count.saturating_mul(places.len())) > MAX_CELLS {
        return Err(source.fault(format!("the axes make more than {MAX_CELLS} combinations")));
    }
    Ok(span.iter().fold(vec![Vec::new()], |points, places| {
        points.iter().flat_map(|point| places.iter().map(move |&place| [&point[..], &[place]].concat())).collect()
    }))
}

/// An axis is a mapping from names to values, or a list of values that are named after themselves.
fn named_values(values: &Node) -> Result<Vec<(Option<String>, &Node)>, Fault> {
    match values.value {
        Value::Map(_) => {
            values.entries()?.into_values().map(|(key, value)| Ok((Some(read_name(key)?), value))).collect()
        }
        _ => Ok(values.items().iter().map(|value| (None, value)).collect()),
    }
}

fn insert<'a>(axis: &mut Axis<'a>, name: String, choice: Choice<'a>) -> Result<(), Fault> {
    let fault = choice.node.fault(format!("two values of the axis are named `{name}`; write it as `name: value`"));
    axis.insert(name, choice).map_or(Ok(()), |_| Err(fault))
}

fn flag_axis(values: &Node) -> Result<Axis<'_>, Fault> {
    let mut axis = Axis::new();
    for (name, node) in named_values(values)? {
        let flags = read_flags(node)?;
        insert(&mut axis, name.unwrap_or_else(|| name_for(&flags)), Choice { node, meaning: Meaning::Flags(flags) })?;
    }
    Ok(axis)
}

/// A list, or one line that is split as a shell would.
fn read_flags(node: &Node) -> Result<Vec<String>, Fault> {
    let mut flags: Vec<String> = match &node.value {
        Value::Scalar(_) => node.split_flags(node.text()?)?,
        _ => node.items().iter().map(|flag| flag.text().map(str::to_owned)).collect::<Result<_, _>>()?,
    };
    flags.retain(|flag| !flag.is_empty());
    match flags.first().filter(|flag| !flag.starts_with(['-', '@'])) {
        Some(word) => Err(node.fault(format!("`{word}` is not a VM flag; an axis's value is `name: flags`"))),
        None => Ok(flags),
    }
}

fn read_name(node: &Node) -> Result<String, Fault> {
    match node.text()? {
        name if !name.is_empty() && !name.contains(char::is_control) => Ok(name.to_owned()),
        _ => Err(node.fault("a name is one line, and not empty")),
    }
}

/// `Xint` for `-Xint`, and `UseG1GC` for `-XX:+UseG1GC`.
fn name_for(flags: &[String]) -> String {
    let flags = flags.to_vec().concealed();
    let short = flags.iter().map(|flag| flag.strip_prefix("-XX:").unwrap_or(&flag[1..]).trim_start_matches('+'));
    if flags.is_empty() { "default".to_owned() } else { short.collect::<Vec<_>>().join("+") }
}
