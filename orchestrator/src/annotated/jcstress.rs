//! Makes a test of each class with `@JCStressTest`, and writes the result classes that the sources name.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::source::Closure;
use super::{Framework, Program};
use crate::build::{Cache, Key};
use crate::catalog::{Numa, Resources, Test};
use crate::error::{IoContext, Result};
use crate::litmus::Litmus;

/// A line with `$FIELD` is repeated for each field.
const RESULT_TEMPLATE: &str = include_str!("../../java/litmus/org/openjdk/jcstress/infra/results/Result.template");

/// The axis of a catalog's entry that has several tests.
pub const TEST_AXIS: &str = "jcstress.test";

const MOST_FIELDS: usize = 8;

/// Only those of `main` and its nested classes, if that is given. Each has the whole machine, to place its actors on.
pub fn tests(program: &Program, template: &Test, main: Option<&str>) -> Vec<Test> {
    let mut tests = Vec::new();
    for class in program.classes_under(main) {
        let Some(mark) = &class.marks[0].jcstress_test else { continue };
        let has_signal = mark.value.as_deref() == Some("Termination");
        let threads = if has_signal { 2 } else { class.actors.max(1) };
        let mut test = program.test(template, &class.binary_name, class.name.clone());
        let description = class.marks.iter().find_map(|marks| marks.description.as_ref()?.value.clone());
        test.summary = test.summary.or(description);
        let cpus = test.resources.cpus.max(threads);
        test.resources = Resources { cpus, exclusive: true, numa: Numa::Interleave, ..test.resources };
        test.classes.whitebox = true;
        test.litmus = Some(Litmus { threads });
        tests.push(test);
    }
    tests
}

/// There are thousands of possible result classes, so only those that are used are made.
pub(super) fn result_sources(closure: &Closure) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if !closure.mentions(Framework::Jcstress.annotations()) {
        return Ok(files);
    }
    let cache = Cache::open()?;
    for class in BTreeSet::from_iter(closure.words()) {
        let Some(source) = result_source(class) else { continue };
        let (entry, name) = (cache.entry(Key::default().add(&source)), format!("{class}.java"));
        if !cache.holds(&entry) {
            let draft = cache.draft()?;
            std::fs::write(draft.path().join(&name), source).cannot("write to", draft.path())?;
            cache.publish(draft, &entry)?;
        }
        files.push(entry.join(name));
    }
    Ok(files)
}

/// `IL_Result` has an int `r1` and an object `r2`. None if the name is no result's.
fn result_source(class: &str) -> Option<String> {
    let letters = class.strip_suffix("_Result").filter(|letters| (1..=MOST_FIELDS).contains(&letters.len()))?;
    let types: Vec<_> = letters.chars().map(field_type).collect::<Option<_>>()?;
    let mut lines = Vec::new();
    for line in RESULT_TEMPLATE.replace("$CLASS", class).lines() {
        if line.contains("$FIELD") {
            let fields = types.iter().zip(1..);
            lines.extend(
                fields.map(|(name, number)| line.replace("$TYPE", name).replace("$FIELD", &format!("r{number}"))),
            );
        } else {
            lines.push(line.to_owned());
        }
    }
    Some(lines.join("\n"))
}

fn field_type(letter: char) -> Option<&'static str> {
    Some(match letter {
        'Z' => "boolean",
        'B' => "byte",
        'S' => "short",
        'C' => "char",
        'I' => "int",
        'J' => "long",
        'F' => "float",
        'D' => "double",
        'L' => "Object",
        _ => return None,
    })
}
