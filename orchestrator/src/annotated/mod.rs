//! The front ends for JMH benchmarks and jcstress tests: Java sources whose annotations say what to run.
//!
//! [`source`] finds the files that belong together, [`outline`] has javac read their annotations, and [`jmh`] and
//! [`jcstress`] make tests of those. What is wrong in a source is its own tests' verdict, and stops no other's.

mod error;
pub mod jcstress;
pub mod jmh;
mod outline;
mod source;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use self::error::SourceError;
use self::outline::{Class, Outline, Outliner};
use self::source::{Closure, Sources};
use crate::bench::Overrides;
use crate::build;
use crate::catalog::{Action, Classes, Loaded, ModuleUse, Step, Test, suffix};
use crate::error::Result;
use crate::vm::Jdk;

#[derive(Clone, Copy, PartialEq)]
pub enum Framework {
    Jmh,
    Jcstress,
}

/// A Java file that was named, or found in a folder that was.
pub struct SourceFile {
    pub absolute: PathBuf,
    pub is_named: bool,
}

/// Reads sources for all catalogs and folders of a run. It starts javac only when the cache has no answer.
pub struct Reader {
    sources: Sources,
    outliner: Mutex<Outliner>,
}

/// One source file, with all that it needs.
pub struct Program {
    file: PathBuf,
    classes: Classes,
    outline: Outline,
    /// The top-level classes that are in this file, by their binary names.
    own: Vec<String>,
}

impl Framework {
    const ALL: [Framework; 2] = [Framework::Jcstress, Framework::Jmh];

    fn annotations(self) -> &'static str {
        match self {
            Framework::Jmh => "org.openjdk.jmh.annotations",
            Framework::Jcstress => "org.openjdk.jcstress.annotations",
        }
    }

    /// Whether the file may have the annotations of either. It is quick enough to ask of every source.
    pub fn is_named_in(file: &Path) -> bool {
        let text = std::fs::read(file).unwrap_or_default();
        Framework::ALL.iter().any(|it| memchr::memmem::find(&text, it.annotations().as_bytes()).is_some())
    }

    /// Whether one of the jars or class folders is the framework itself.
    pub fn is_among(self, libraries: &[PathBuf]) -> bool {
        let folder = self.annotations().replace('.', "/");
        libraries.iter().any(|library| match std::fs::read(library) {
            // A jar lists its entries' names as plain text.
            Ok(jar) => memchr::memmem::find(&jar, folder.as_bytes()).is_some(),
            Err(_) => library.join(&folder).is_dir(),
        })
    }
}

impl Reader {
    /// The compiler of `jdk` has to understand the sources.
    pub fn new(jdk: Jdk) -> Reader {
        Reader { sources: Sources::default(), outliner: Mutex::new(Outliner::new(jdk)) }
    }

    /// The framework whose annotations a file has, or may inherit.
    pub fn framework_of(&self, file: &Path, libraries: &[PathBuf]) -> Result<Option<Framework>> {
        let source = self.sources.get(file)?;
        if let Some(own) = Framework::ALL.into_iter().find(|it| source.mentions(it.annotations())) {
            return Ok(Some(own));
        }
        let ancestry = self.sources.ancestry(file, libraries)?;
        Ok(ancestry.mentions(Framework::Jmh.annotations()).then_some(Framework::Jmh))
    }

    /// `given` is what a catalog says of the classes, to which the file's own needs are added.
    pub fn program(&self, file: &Path, given: &Classes) -> Result<Program> {
        let closure =
            self.sources.closure(given.sources.iter().map(PathBuf::as_path).chain([file]), &given.libraries)?;
        let mut classes = Classes { bench: true, ..given.clone() };
        classes.sources = jcstress::result_sources(&closure)?;
        classes.sources.extend(closure.files().filter(|&other| other != file).map(Path::to_owned));
        classes.sources.push(file.to_owned());
        classes.whitebox |= closure.mentions("jdk.test.whitebox") || closure.mentions("sun.hotspot");
        if Framework::ALL.iter().any(|framework| framework.is_among(&given.libraries)) {
            // Its processor would write code for a harness that does not run.
            classes.options.push("-proc:none".to_owned());
        }

        let mut outliner = self.outliner.lock().expect("no reader panics");
        let outline = outliner.outline(&classes.sources, &given.libraries, &closure.jdk_packages())?;
        drop(outliner);
        for used in outline.modules.iter().filter_map(|name| ModuleUse::parse(name).ok()) {
            if !classes.modules.contains(&used) {
                classes.modules.push(used);
            }
        }
        for root in self.resource_roots(file, &closure)? {
            if !classes.libraries.contains(&root) {
                classes.libraries.push(root);
            }
        }
        Ok(Program { own: closure.top_level_classes(file), file: file.to_owned(), classes, outline })
    }

    /// A library travels to a fleet whole, and a source root may be a home folder. So it is one only if need be.
    fn resource_roots(&self, file: &Path, closure: &Closure) -> Result<Vec<PathBuf>> {
        if !closure.loads_resources() {
            return Ok(Vec::new());
        }
        let root = self.sources.get(file)?.root.clone();
        let of_maven = root.with_file_name("resources");
        let has_mavens = root.ends_with("java") && of_maven.is_dir();
        Ok([root].into_iter().chain(has_mavens.then_some(of_maven)).chain([build::sources_of("resources")?]).collect())
    }

    /// The tests of files that no catalog describes. `catalogued` are the tests of the run's catalogs: a file that one
    /// of those uses is left to it, unless it was named.
    pub fn load(&self, files: &[SourceFile], catalogued: &[Test], overrides: &Overrides) -> Result<Loaded> {
        let used: HashSet<_> = catalogued.iter().flat_map(|test| &test.classes.sources).collect();
        let (mut tests, mut warnings) = (Vec::new(), Vec::new());
        for SourceFile { absolute: file, is_named } in files {
            if !is_named && used.contains(file) {
                continue;
            }
            let own = self.tests_of(file, overrides)?;
            if own.is_empty() && *is_named {
                return Err(SourceError::NoTest(file.clone()).into());
            }
            if own.iter().any(|test| test.bench.is_none() && test.litmus.is_none()) {
                warnings.push(format!("{} does not compile, so one test stands for all of its own", file.display()));
            }
            tests.extend(own);
        }
        let mut files_by_name = HashMap::new();
        for test in &tests {
            if let Some(other) = files_by_name.insert(&test.name, &test.file) {
                let (one, other, name) = (other.clone(), test.file.clone(), test.name.clone());
                return Err(SourceError::Twins { one, other, name }.into());
            }
        }
        Ok(Loaded { tests, warnings })
    }

    fn tests_of(&self, file: &Path, overrides: &Overrides) -> Result<Vec<Test>> {
        let Some(framework) = self.framework_of(file, &[])? else { return Ok(Vec::new()) };
        let program = self.program(file, &Classes::default())?;
        let blank =
            Test { file: file.to_owned(), steps: vec![Step::new(Action::Main(String::new()))], ..Test::default() };
        let mut tests = match framework {
            Framework::Jmh => jmh::tests(&program, &blank, &jmh::Choice::all(overrides))?,
            Framework::Jcstress => jcstress::tests(&program, &blank, None),
        };
        if tests.is_empty() && !program.outline.is_sound {
            tests.push(program.unreadable(&blank));
        }
        for test in &mut tests {
            test.name = format!("{}{}", test.id, suffix(&test.parameters));
            if let Some(bench) = &mut test.bench {
                overrides.apply(bench);
                test.resources.cpus = bench.cpus();
            }
        }
        Ok(tests)
    }
}

impl Program {
    /// The file's concrete classes, or only `main` and those that are nested in it.
    fn classes_under<'a>(&'a self, main: Option<&'a str>) -> impl Iterator<Item = &'a Class> {
        let is_in = |class: &Class, outer: &str| {
            class.binary_name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
        };
        self.outline.classes.iter().filter(move |class| match main {
            Some(main) => is_in(class, main),
            None => self.own.iter().any(|outer| is_in(class, outer)),
        })
    }

    /// `template`, as a test of one of the classes.
    fn test(&self, template: &Test, binary_name: &str, id: String) -> Test {
        let mut test = Test { id, classes: self.classes.clone(), ..template.clone() };
        test.steps[0].action = Action::Main(binary_name.to_owned());
        test
    }

    /// Whether javac found nothing wrong in the declarations.
    pub fn is_sound(&self) -> bool {
        self.outline.is_sound
    }

    /// Stands for the tests that a mistake in the source hides. Its build fails, with the compiler's messages.
    pub fn unreadable(&self, template: &Test) -> Test {
        self.test(template, &self.own[0], self.own[0].clone())
    }
}
