//! What a test can reach through `test.src`.
//!
//! A test that can learn where its folder is may read anything there, so the whole folder is its input. One whose code
//! and definition never name the folder cannot, and is not run again because a neighbour has changed.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::jar;
use crate::build::files_under;
use crate::catalog::jtreg::Work;
use crate::catalog::{Action, Test, variables};
use crate::process::text;

static FOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"test\.src|TESTSRC").expect("a valid pattern"));

/// `../../lib`, or Java's `"..", "..", "lib"`: the steps up, and the first name after them if it is plain.
static WAY_UP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)[/"'\s=]((?:\.\.(?:/|",\s*"))*\.\.)(?:(?:/|",\s*")([\w.-]+)(?:[/"'\s]|$)|[/"'\s]|$)"#)
        .expect("a valid pattern")
});

#[derive(Default)]
pub struct Scanner {
    /// By library: whether its code names the folder.
    libraries: HashMap<PathBuf, bool>,
}

impl Scanner {
    /// The test's folder, and the places outside it that the test's own texts lead to.
    pub fn through_source_folder(&mut self, test: &Test, class_path: &[PathBuf]) -> Vec<PathBuf> {
        let texts = own_texts(test);
        // A script knows its own path, and a jtreg test has its folder on its class path.
        let knows_folder = test.jtreg.is_some()
            || test.steps.iter().any(|step| matches!(step.action, Action::Script(_)))
            || texts.iter().any(|text| FOLDER.is_match(text))
            || class_path.iter().any(|library| self.names_folder(library));
        if !knows_folder || test.file.is_relative() {
            return Vec::new();
        }
        let folder = test.folder();
        let ways_up = texts.iter().flat_map(|text| WAY_UP.captures_iter(text));
        let outside = ways_up.filter_map(|way| {
            let above = folder.ancestors().nth(way[1].windows(2).filter(|pair| pair == b"..").count())?;
            let name = way.get(2).map_or("".into(), |name| String::from_utf8_lossy(name.as_bytes()));
            // A test of paths has such texts too, and they must not make all that surrounds its suite an input.
            let is_too_wide = name.is_empty() && !above.starts_with(test.jtreg.as_ref().map_or(above, |it| &it.root));
            Some(above.join(&*name)).filter(|path| !is_too_wide && path.parent().is_some() && path.exists())
        });
        [folder.clone()].into_iter().chain(outside).collect()
    }

    fn names_folder(&mut self, library: &Path) -> bool {
        *self.libraries.entry(library.to_owned()).or_insert_with(|| {
            let names_it = |file: &PathBuf| std::fs::read(file).is_ok_and(|code| FOLDER.is_match(&code));
            let is_code = |name: &[u8]| name.ends_with(b".class") || name.ends_with(b".java");
            let mut in_jar = false;
            jar::visit(library, is_code, |_, code| in_jar |= FOLDER.is_match(code));
            in_jar || files_under(library, &["java", "class"]).iter().any(names_it)
        })
    }
}

/// A catalog's path, unless it lies in a folder that the attempt itself makes.
pub fn resolve(test: &Test, path: &str) -> Option<PathBuf> {
    let folder = text(test.folder());
    let path = PathBuf::from(variables::finish(path, |name| (name == "test.src").then_some(&folder)));
    (path.components().next() == Some(Component::RootDir)).then_some(path)
}

/// The words of its steps, its scripts, and the sources that it names itself.
fn own_texts(test: &Test) -> Vec<Vec<u8>> {
    let mut files = test.classes.sources.clone();
    files.extend(test.jtreg.as_ref().map(|_| test.file.clone()));
    let mut words: Vec<&String> = Vec::new();
    for step in &test.steps {
        words.extend(step.flags.iter().chain(&step.args).chain(step.env.values()));
        match &step.action {
            Action::Shell(command) => words.push(command),
            Action::Script(script) => files.push(script.clone()),
            Action::Compile(sources) => files.extend(sources.iter().filter_map(|source| resolve(test, source))),
            Action::Jtreg(action) if let Work::Shell(script) = &action.work => files.push(script.clone()),
            _ => {}
        }
    }
    let words = words.into_iter().map(|word| word.clone().into_bytes());
    words.chain(files.iter().filter_map(|file| std::fs::read(file).ok())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Step;

    #[test]
    fn a_test_reaches_its_folder_only_if_it_names_it_and_leaves_it_only_by_the_ways_that_it_spells() {
        let root = tempfile::tempdir().unwrap();
        for folder in ["a/b", "a/data", "lib"] {
            std::fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        let reached = |command: &str| {
            let steps = vec![Step::new(Action::Shell(command.to_owned()))];
            let test = Test { file: root.path().join("a/b/c.yaml"), steps, ..Test::default() };
            let paths = Scanner::default().through_source_folder(&test, &[]);
            Vec::from_iter(paths.iter().map(|path| text(path.strip_prefix(root.path()).unwrap())))
        };
        assert_eq!(reached("cat ../data/x"), [""; 0]);
        assert_eq!(reached("echo wait... $TESTSRC/../absent"), ["a/b"]);
        assert_eq!(reached(". ${test.src}/../../lib/env.sh"), ["a/b", "lib"]);
        assert_eq!(reached(r#"Path.of(getProperty("test.src"), "..", "data")"#), ["a/b", "a/data"]);
        assert_eq!(reached("cat $TESTSRC/../d$KIND"), ["a/b", "a"]);
    }
}
