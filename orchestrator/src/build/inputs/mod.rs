//! What a build or a test can read. A verdict is a function of these, by content, and of the test's definition.
//!
//! The build cache, `--resume` and `--changed` all decide from a [`Survey`] of such lists, and a cluster's bundles are
//! made from them. A list may name more than is read, which costs a needless run; it must never name less.

mod jar;
mod reach;
mod survey;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use self::jar::Jar;
pub use self::survey::Survey;
use crate::catalog::jtreg::{Declarations, Layout, Work};
use crate::catalog::{Action, Classes, Step, Test};
use crate::vm::{Cell, Jdk};

/// All of a JDK that a VM or a tool reads. `jre` is JDK 8's, and `modules` an exploded build's.
const PARTS_OF_A_JDK: [&str; 6] = ["release", "bin", "conf", "lib", "jre", "modules"];

/// A file, or a folder with the files under it. It need not exist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub path: PathBuf,
    pub scope: Scope,
}

/// Which files under a folder count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// Sources, classes and jars.
    Code,
    Everything,
}

/// In an order that does not depend on where the files lie, so checkouts agree.
#[derive(Clone, Debug, Default)]
pub struct Inputs(IndexSet<Input>);

/// Makes the lists, and remembers what it has learnt of the libraries that tests share.
#[derive(Default)]
pub struct Lister {
    jars: HashMap<PathBuf, Jar>,
    reach: reach::Scanner,
}

impl Inputs {
    pub fn of_jdk(jdk: &Jdk) -> Inputs {
        let mut inputs = Inputs::default();
        inputs.add_jdk(jdk);
        inputs
    }

    /// Of computing a suite's conditions.
    pub fn of_conditions(suite: &Declarations) -> Inputs {
        let mut inputs = Inputs::default();
        for path in suite.definitions.iter().chain(&suite.libraries).chain(&suite.boot_libraries) {
            inputs.add(path, Scope::Code);
        }
        inputs
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.iter().map(|input| &input.path)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Input> {
        self.0.iter()
    }

    fn add(&mut self, path: impl AsRef<Path>, scope: Scope) -> bool {
        self.0.insert(Input { path: path.as_ref().to_owned(), scope })
    }

    fn add_jdk(&mut self, jdk: &Jdk) {
        for part in PARTS_OF_A_JDK {
            self.add(jdk.home.join(part), Scope::Everything);
        }
    }
}

impl Lister {
    /// Of the VM, its compiler and its flags.
    pub fn of_cell(&mut self, Cell { vm, flags, .. }: &Cell) -> Inputs {
        let mut inputs = Inputs::of_jdk(&vm.jdk);
        inputs.add_jdk(vm.compiler());
        inputs.add(&vm.launcher, Scope::Everything);
        self.add_named_by(flags, &mut inputs);
        inputs
    }

    /// Of compiling a catalog test's classes. An annotation processor can read a library's resources too.
    pub fn of_build(&mut self, classes: &Classes) -> Inputs {
        let scope = if self.has_processor(classes) { Scope::Everything } else { Scope::Code };
        let mut inputs = Inputs::default();
        self.add_classes(classes, scope, &mut inputs);
        inputs
    }

    /// Of a jtreg test's compile steps.
    pub fn of_prebuild(&mut self, test: &Test, layout: &Layout) -> Inputs {
        let mut inputs = Inputs::default();
        self.add_layout(test, layout, Scope::Code, &mut inputs);
        inputs
    }

    /// Of building a test and running it.
    pub fn of_test(&mut self, test: &Test) -> Inputs {
        let mut inputs = self.of_attempt(test);
        self.add_classes(&test.classes, Scope::Everything, &mut inputs);
        for step in &test.steps {
            self.add_named_by(&step.flags, &mut inputs);
        }
        inputs.0.extend(self.through_source_folder(test).0);
        inputs
    }

    /// The part of [`Lister::of_test`] whose paths the runner itself gives to the test's processes.
    pub fn of_attempt(&mut self, test: &Test) -> Inputs {
        let mut inputs = Inputs::default();
        for library in &test.classes.libraries {
            self.add_class_path_entry(library, Scope::Everything, &mut inputs);
        }
        if let Some(layout) = &test.jtreg {
            self.add_layout(test, layout, Scope::Everything, &mut inputs);
            if let Some(folder) = &layout.native_path {
                inputs.add(folder, Scope::Everything);
            }
        }
        for file in test.steps.iter().flat_map(|step| files_of(test, step)) {
            inputs.add(file, Scope::Everything);
        }
        inputs
    }

    /// The part that the test finds by itself, from `test.src`.
    pub fn through_source_folder(&mut self, test: &Test) -> Inputs {
        let (class_path, mut inputs) = (self.class_path(&test.classes), Inputs::default());
        for path in self.reach.through_source_folder(test, &class_path) {
            inputs.add(path, Scope::Everything);
        }
        inputs
    }

    /// Whether one of its libraries declares an annotation processor.
    pub fn has_processor(&mut self, classes: &Classes) -> bool {
        self.class_path(classes).iter().any(|path| self.jar(path).has_processor || path.join(jar::PROCESSORS).is_file())
    }

    /// Its libraries, and all that they name.
    pub fn class_path(&mut self, classes: &Classes) -> Vec<PathBuf> {
        let mut entries = Inputs::default();
        for library in &classes.libraries {
            self.add_class_path_entry(library, Scope::Code, &mut entries);
        }
        entries.0.into_iter().map(|entry| entry.path).collect()
    }

    fn add_classes(&mut self, classes: &Classes, scope: Scope, inputs: &mut Inputs) {
        for source in &classes.sources {
            inputs.add(source, Scope::Everything);
        }
        for library in &classes.libraries {
            self.add_class_path_entry(library, scope, inputs);
        }
        self.add_named_by(&classes.options, inputs);
    }

    fn add_layout(&mut self, test: &Test, layout: &Layout, scope: Scope, inputs: &mut Inputs) {
        for place in [&layout.own].into_iter().chain(&layout.libraries) {
            inputs.add(&place.sources, scope);
        }
        for jar in layout.jars.iter().chain(&layout.frameworks).chain(&layout.assembler) {
            self.add_class_path_entry(jar, scope, inputs);
        }
        // `@build` finds its sources in those folders, but `@compile` can name any file.
        for action in test.steps.iter().filter_map(|step| step.action.jtreg()) {
            let Work::Compile(compilation) = &action.work else { continue };
            for source in compilation.sources.iter().filter(|it| it.unless.is_none() && it.file.is_absolute()) {
                inputs.add(&source.file, Scope::Everything);
            }
        }
    }

    /// A jar brings all that its `Class-Path` names.
    fn add_class_path_entry(&mut self, entry: &Path, scope: Scope, inputs: &mut Inputs) {
        if inputs.add(entry, scope) {
            for named in self.jar(entry).class_path.clone() {
                self.add_class_path_entry(&named, scope, inputs);
            }
        }
    }

    /// The agents, search paths and option files that flags name. Properties and logs name outputs as often as not.
    fn add_named_by(&mut self, flags: &[String], inputs: &mut Inputs) {
        for flag in flags.iter().filter(|flag| !flag.starts_with("-D") && !flag.starts_with("-Xlog")) {
            let paths = flag.split([':', '=', ',', '@']).map(Path::new);
            for path in paths.filter(|path| path.is_absolute() && path.parent().is_some()) {
                if path.is_file() || path.is_dir() && !flag.starts_with("-XX:") {
                    self.add_class_path_entry(path, Scope::Code, inputs);
                }
            }
        }
    }

    fn jar(&mut self, path: &Path) -> &Jar {
        self.jars.entry(path.to_owned()).or_insert_with(|| Jar::read(path))
    }
}

/// The files that a step itself names.
fn files_of(test: &Test, step: &Step) -> Vec<PathBuf> {
    match &step.action {
        Action::Script(file) => vec![file.clone()],
        Action::Compile(files) => files.iter().filter_map(|file| reach::resolve(test, file)).collect(),
        Action::Jtreg(action) => match &action.work {
            Work::Compile(compilation) => compilation.reference.iter().cloned().collect(),
            Work::Run(program) => program.policy.iter().cloned().collect(),
            Work::Shell(script) => vec![script.clone()],
            Work::Clean(_) => Vec::new(),
        },
        _ => Vec::new(),
    }
}
