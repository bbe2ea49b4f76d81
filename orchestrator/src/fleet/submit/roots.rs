//! Groups a test's [inputs](crate::build::inputs) into the trees that travel as bundles.
//!
//! An agent unpacks each bundle in a folder of its own. So what a test reaches by a relative path must be in one bundle
//! with the folder that it starts from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::build::Built;
use crate::build::inputs::{Inputs, Lister};
use crate::catalog::Test;

/// A file or a folder to bundle. No root of a test lies inside another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Root {
    pub path: PathBuf,
    /// What travels of it: `path` itself, or places under it.
    parts: Vec<PathBuf>,
}

impl Root {
    /// Whether `path` travels, or leads to something that does.
    pub fn holds(&self, path: &Path) -> bool {
        self.parts.iter().any(|part| path.starts_with(part) || part.starts_with(path))
    }
}

pub fn of_test(test: &Test, built: &Built, lister: &mut Lister) -> Vec<Root> {
    let mut wanted = own_paths(test, lister);
    wanted.extend(built.classes.iter().chain(&built.whitebox).chain([&built.support]).cloned());
    let (folder, mut anchors) = (test.folder(), BTreeSet::new());
    for path in lister.through_source_folder(test).paths() {
        if let Some(anchor) = anchor_of(path, &folder) {
            anchors.insert(anchor.to_owned());
            wanted.insert(path.clone());
        }
    }
    group(wanted, anchors)
}

/// Of the code that computes the conditions of `sample`'s suite.
pub fn of_suite(sample: &Test, lister: &mut Lister) -> Vec<Root> {
    let mut wanted = own_paths(sample, lister);
    if let Some(layout) = &sample.jtreg {
        wanted.extend(Inputs::of_conditions(&layout.declarations).paths().cloned());
    }
    group(wanted, BTreeSet::new())
}

/// Its inputs, and the folders that it is told of as `test.src` and `test.root`.
fn own_paths(test: &Test, lister: &mut Lister) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::from([test.folder()]);
    paths.extend(test.jtreg.as_ref().map(|layout| layout.root.clone()));
    paths.extend(lister.of_attempt(test).paths().cloned());
    paths
}

/// The folder that holds both a test's `folder` and a `path` that its text leads to. The text may only look like a path,
/// so nothing is sent that surrounds the test, lies outside its checkout, or shares only `/` with it.
fn anchor_of<'a>(path: &Path, folder: &'a Path) -> Option<&'a Path> {
    let anchor = folder.ancestors().find(|above| path.starts_with(above))?;
    let checkout = folder.ancestors().find(|above| above.join(".git").exists());
    let is_inside = checkout.map_or(anchor.parent().is_some(), |checkout| anchor.starts_with(checkout));
    (is_inside && anchor != path).then_some(anchor)
}

fn group(mut wanted: BTreeSet<PathBuf>, mut anchors: BTreeSet<PathBuf>) -> Vec<Root> {
    // No file declares a hunt's search.
    wanted.retain(|path| path.is_absolute() && path.exists());
    anchors.extend(wanted.iter().cloned());
    let parts = outermost(&wanted);
    let root_at = |path: PathBuf| {
        let parts = parts.iter().filter(|part| part.starts_with(&path)).cloned().collect();
        Root { path, parts }
    };
    outermost(&anchors).into_iter().map(root_at).collect()
}

fn outermost(paths: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let is_outermost = |path: &&PathBuf| !path.ancestors().skip(1).any(|outer| paths.contains(outer));
    paths.iter().filter(is_outermost).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{Action, Step};

    #[test]
    fn only_what_a_test_names_inside_its_checkout_travels_from_outside_its_folder() {
        let home = tempfile::tempdir().unwrap();
        for folder in ["private", "checkout/.git", "checkout/tests/a", "checkout/data", "checkout/other"] {
            std::fs::create_dir_all(home.path().join(folder)).unwrap();
        }
        let command = "cd $TESTSRC/..; cat $TESTSRC/../../data/x $TESTSRC/../../../private/key".to_owned();
        let file = home.path().join("checkout/tests/a/c.yaml");
        let test = Test { file, steps: vec![Step::new(Action::Shell(command))], ..Test::default() };
        let parts = ["checkout/data", "checkout/tests/a"].map(|part| home.path().join(part)).into();
        let roots = of_test(&test, &Built::default(), &mut Lister::default());
        assert_eq!(roots, [Root { path: home.path().join("checkout"), parts }]);
        assert!(!roots[0].holds(&home.path().join("checkout/other")));
    }
}
