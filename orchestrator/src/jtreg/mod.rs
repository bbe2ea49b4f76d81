//! jtreg suites: reads them into [`Test`]s, and gives those tests what jtreg would. `docs/jtreg.md` is the manual.
//!
//! A mistake in a suite's own files stops the command. A mistake in a test's tags is that test's verdict.

mod actions;
mod arguments;
mod build_server;
mod comments;
mod conditions;
mod describe;
mod error;
mod framework;
mod groups;
mod java_source;
pub mod javac;
mod jdk_jars;
pub mod locate;
mod options;
pub mod prebuild;
mod problems;
mod properties;
mod suite;
mod target;
mod version;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use self::arguments::for_driver;
use self::build_server::BuildServers;
pub use self::conditions::Conditions;
use self::describe::Reader;
use self::error::SuiteError;
pub use self::error::{NumberError, TagError};
pub use self::jdk_jars::with_jdk_jars;
use self::options::Jars;
pub use self::options::{KnownProblems, Options};
pub use self::problems::ProblemList;
pub use self::properties::NAMES;
use self::properties::properties;
use self::suite::Suite;
pub use self::suite::is_root;
pub use self::target::{Target, canonical};
pub use self::version::Version;
use crate::catalog::Loaded;
use crate::error::{Error, Result};

pub fn load(targets: Vec<Target>, options: &Options) -> Result<Loaded> {
    let mut by_root = BTreeMap::<PathBuf, Vec<Target>>::new();
    for target in targets {
        by_root.entry(target.root.clone()).or_default().push(target);
    }
    let (jars, mut loaded) = (Jars::find(options), Loaded::default());
    for (root, targets) in &by_root {
        let suite = Suite::open(root, suite_name(root, by_root.keys()), &options.version())?;
        let reader = Reader { suite: &suite, options, jars: &jars };
        let mut found = read_targets(&reader, targets)?;
        let lists = ProblemList::all_for(root, options)?;
        problems::apply(&lists, options.known_problems, &mut found.tests);
        loaded.warnings.extend(found.warnings);
        loaded.warnings.extend(lists.iter().flat_map(|list| list.idle_entries(&reader, targets)));
        loaded.tests.extend(found.tests);
    }
    Ok(loaded)
}

/// Each test once, in the order of the files' names.
fn read_targets(reader: &Reader, targets: &[Target]) -> Result<Loaded> {
    let (mut loaded, mut queries) = (Loaded::default(), HashMap::new());
    for target in targets {
        let files = target.files(reader.suite)?;
        let found: Vec<Loaded> = files.par_iter().map(|file| reader.read(file)).collect::<Result<_>>()?;
        let (tests, warnings): (Vec<_>, Vec<_>) = found.into_iter().map(|file| (file.tests, file.warnings)).unzip();
        let tests: Vec<_> = tests.into_iter().flatten().filter(|test| target.admits(&test.id)).collect();
        if tests.is_empty() {
            let hint = warnings.iter().flatten().next().cloned();
            return Err(SuiteError::NoTest { target: target.to_string(), hint }.into());
        }
        for mut test in tests {
            match queries.insert(test.id.clone(), target.query()) {
                Some(earlier) if earlier == target.query() => {}
                Some(_) => return Err(SuiteError::TwoQueries(test.id).into()),
                None => {
                    test.jtreg.get_or_insert_default().query = target.query().map(str::to_owned);
                    loaded.tests.push(test);
                }
            }
        }
        loaded.warnings.extend(warnings.into_iter().flatten());
    }
    loaded.tests.sort_by(|a, b| a.file.cmp(&b.file));
    Ok(loaded)
}

/// The root folder's name, with as many of its parents as it takes to tell it from the other suites.
fn suite_name<'a>(root: &Path, all: impl Iterator<Item = &'a PathBuf>) -> String {
    let shared = |other: &PathBuf| root.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let depth = 1 + all.filter(|other| *other != root).map(shared).max().unwrap_or(0);
    let parts: Vec<_> = root.iter().skip(1).map(|part| part.to_string_lossy()).collect();
    parts[parts.len().saturating_sub(depth)..].join("/")
}

pub fn read_text(file: &Path) -> Result<String> {
    let bytes = std::fs::read(file).map_err(|error| Error::unreadable(file, error))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
