//! Rewrites the paths in a test to where the submitter's files are on an agent.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use stressctl_cluster::bundle::moved;

use super::wire::{Bundled, Inputs};
use crate::build::Built;
use crate::catalog::jtreg::{Compilation, Declarations, Layout, Program, Work};
use crate::catalog::{Action, Test};

/// The test and its classes as an agent has them. `unpacked` are the folders of its bundles, in their order.
pub fn relocate(test: &Test, inputs: &Inputs, unpacked: &[PathBuf]) -> (Test, Built) {
    let (mut test, mut built) = (test.clone(), inputs.built.clone());
    each_path(&mut test, &mut built, &mut |path| relocate_path(path, &inputs.bundles, unpacked));
    (test, built)
}

pub fn relocate_suite(sample: &Test, bundles: &[Bundled], unpacked: &[PathBuf]) -> Test {
    let mut sample = sample.clone();
    let mut visit = |path: &mut PathBuf| relocate_path(path, bundles, unpacked);
    each_path(&mut sample, &mut Built::default(), &mut visit);
    if let Some(layout) = sample.jtreg.as_deref_mut() {
        let Declarations { definitions, libraries, boot_libraries, .. } = Arc::make_mut(&mut layout.declarations);
        definitions.iter_mut().chain(libraries).chain(boot_libraries).for_each(visit);
    }
    sample
}

pub fn relocate_path(path: &mut PathBuf, bundles: &[Bundled], unpacked: &[PathBuf]) {
    let mut places = bundles.iter().zip(unpacked);
    if let Some(copy) = places.find_map(|(bundle, folder)| moved(path, &bundle.path, &folder.join(&bundle.name))) {
        *path = copy;
    }
}

/// Visits each path that a running test may open. A path in a flag, an argument or a command is the user's own text.
fn each_path(test: &mut Test, built: &mut Built, visit: &mut dyn FnMut(&mut PathBuf)) {
    let classes = built.classes.iter_mut().chain(&mut built.whitebox).chain([&mut built.support]);
    let libraries = test.classes.libraries.iter_mut().chain(&mut built.named_by_jars);
    classes.chain(libraries).chain([&mut test.file]).for_each(&mut *visit);
    if let Some(layout) = test.jtreg.as_deref_mut() {
        let Layout { root, own, libraries, jars, frameworks, assembler, native_path, .. } = layout;
        let sources = libraries.iter_mut().chain([own]).map(|location| &mut location.sources);
        sources.chain([root]).chain(jars).chain(frameworks).chain(assembler).chain(native_path).for_each(&mut *visit);
    }
    for step in &mut test.steps {
        match &mut step.action {
            Action::Script(file) => visit(file),
            Action::Compile(files) => files.iter_mut().for_each(|file| visit_text(file, visit)),
            Action::Jtreg(action) => paths_of(&mut action.work).into_iter().for_each(&mut *visit),
            Action::Main(_) | Action::Driver(_) | Action::Shell(_) | Action::Hunt(_) => {}
        }
    }
}

/// A relative path starts with a variable, or lies in the attempt's own class tree.
fn paths_of(work: &mut Work) -> Vec<&mut PathBuf> {
    let mut paths: Vec<_> = match work {
        Work::Compile(Compilation { location, sources, reference, .. }) => {
            sources.iter_mut().map(|source| &mut source.file).chain(reference).chain([&mut location.sources]).collect()
        }
        Work::Run(Program { policy, .. }) => policy.iter_mut().collect(),
        Work::Shell(script) => vec![script],
        Work::Clean(_) => Vec::new(),
    };
    paths.retain(|path| path.is_absolute());
    paths
}

fn visit_text(text: &mut String, visit: &mut dyn FnMut(&mut PathBuf)) {
    if Path::new(text).is_absolute() {
        let mut path = PathBuf::from(&text);
        visit(&mut path);
        *text = path.to_string_lossy().into_owned();
    }
}
