//! What an attempt's processes are given, and the command lines of a catalog's steps.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::fork::SCORES_FILE;
use super::outcomes::OUTCOMES_FILE;
use crate::build::{Built, JAVAC_OPTIONS};
use crate::catalog::{Action, Step, variables};
use crate::plan::{Case, Settings};
use crate::process::{CommandLine, search_path, shell_word, text};
use crate::vm::Jdk;
use crate::{bench, litmus};

const WRAPPER: &str = "stressctl.MainWrapper";

/// Where the wrapper reports, from the scratch folder. Being relative, it is the same for every test, and in any locale.
pub const STATUS_FILE: &str = "../status";

/// What one attempt's processes are given.
pub struct Stage<'a> {
    pub case: &'a Case,
    pub built: &'a Built,
    pub test_jdk: &'a Path,
    pub settings: &'a Settings,
    pub seed: i64,
    /// Absolute. It holds the scratch folder and the classes.
    pub folder: &'a Path,
}

impl Stage<'_> {
    pub fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    pub fn compiler(&self) -> &Jdk {
        self.case.cell.vm.compiler()
    }

    /// A test may write among its classes, so each attempt has a copy of them.
    pub fn classes(&self) -> PathBuf {
        self.folder.join("classes")
    }

    pub(super) fn copy_classes(&self) -> io::Result<()> {
        match &self.built.classes {
            Some(shared) => crate::build::copy_classes(shared, &self.classes()),
            None => std::fs::create_dir(self.classes()),
        }
    }

    pub(super) fn command(&self, step: &Step, reports: bool) -> CommandLine {
        let test = &self.case.test;
        let values = [test.folder(), self.classes(), self.scratch(), self.test_jdk.to_owned()].map(text);
        let value_of =
            |name: &str| Some(values[variables::AT_LAUNCH.iter().position(|known| *known == name)?].as_str());
        let finish = |text: &String| variables::finish(text, value_of);
        let flags = step.flags.iter().map(finish);

        // Without a UTF-8 locale a JVM cannot open a path that is not ASCII.
        let mut env = IndexMap::from([("LANG".to_owned(), "C.UTF-8".to_owned())]);
        let (program, mut args): (PathBuf, Vec<String>) = match &step.action {
            Action::Main(class) | Action::Driver(class) => {
                let is_main = matches!(step.action, Action::Main(_));
                let cell_flags = self.case.cell.flags.iter().filter(|flag| is_main || flag.starts_with("-D")).cloned();
                let status = reports.then(|| format!("-Dstressctl.status={STATUS_FILE}"));
                let (harness_flags, program) = self.program(class, reports);
                let options = self.java_options().into_iter().chain(status).chain(harness_flags);
                let options = options.chain(cell_flags).chain(flags).chain([WRAPPER.to_owned()]);
                (self.case.cell.vm.launcher.clone(), options.chain(program).collect())
            }
            Action::Compile(files) => (
                self.compiler().tool("javac"),
                self.javac_options().into_iter().chain(flags).chain(files.iter().map(finish)).collect(),
            ),
            Action::Shell(line) => {
                env.extend(self.shell_variables());
                ("/bin/sh".into(), vec!["-c".to_owned(), finish(line), "sh".to_owned()])
            }
            Action::Script(file) => {
                env.extend(self.shell_variables());
                ("/bin/sh".into(), vec![text(file)])
            }
            Action::Jtreg(_) => unreachable!("a jtreg test has a harness"),
            Action::Hunt(_) => unreachable!("a search makes up its own steps"),
        };
        args.extend(step.args.iter().map(finish));
        env.extend(step.env.iter().map(|(name, value)| (name.clone(), finish(value))));
        CommandLine { program, args, env }
    }

    /// The flags that the test's harness needs, if it has one, and the class that the wrapper runs with its arguments.
    fn program(&self, class: &str, reports: bool) -> (Vec<String>, Vec<String>) {
        let (mut flags, mut program) = (Vec::new(), vec![class.to_owned()]);
        if let Some(benchmark) = &self.case.test.bench {
            flags.extend(reports.then(|| format!("-Dstressctl.scores=../{SCORES_FILE}")));
            flags.extend(benchmark.vm_flags(&self.case.cell.vm));
            program.insert(0, bench::HARNESS.to_owned());
            program.extend(benchmark.arguments());
        } else if self.case.test.litmus.is_some() {
            flags.extend(reports.then(|| format!("-Dstressctl.outcomes=../{OUTCOMES_FILE}")));
            program.insert(0, litmus::HARNESS.to_owned());
        }
        (flags, program)
    }

    fn class_path(&self) -> String {
        let libraries = self.case.test.classes.libraries.iter().chain(&self.built.named_by_jars);
        search_path([&self.classes(), &self.built.support].into_iter().chain(libraries))
    }

    fn java_options(&self) -> Vec<String> {
        let Settings { stress_time_ms, iteration_factor, thread_factor, timeout_factor, .. } = self.settings;
        let properties = [
            ("test.src", Some(text(self.case.test.folder()))),
            ("test.classes", Some(text(self.classes()))),
            ("test.jdk", Some(text(self.test_jdk))),
            ("test.timeout.factor", (*timeout_factor != 1.0).then(|| timeout_factor.to_string())),
            ("stressctl.seed", Some(self.seed.to_string())),
            ("stressctl.stressTime", stress_time_ms.map(|millis| millis.to_string())),
            ("stressctl.iterationFactor", iteration_factor.map(|factor| factor.to_string())),
            ("stressctl.threadFactor", thread_factor.map(|factor| factor.to_string())),
        ];
        let mut options = vec!["-cp".to_owned(), self.class_path()];
        options.extend(properties.into_iter().filter_map(|(name, value)| Some(format!("-D{name}={}", value?))));
        options.extend(self.case.test.classes.run_options());
        if let Some(whitebox) = &self.built.whitebox {
            options.push(format!("-Xbootclasspath/a:{}", text(whitebox)));
            options.extend(["-XX:+UnlockDiagnosticVMOptions", "-XX:+WhiteBoxAPI"].map(String::from));
        }
        options
    }

    fn javac_options(&self) -> Vec<String> {
        let whitebox = self.built.whitebox.iter().map(|whitebox| format!(":{}", text(whitebox)));
        let class_path = [self.class_path()].into_iter().chain(whitebox).collect();
        let quick_start = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-encoding", "UTF-8"];
        let mut options: Vec<String> = quick_start.into_iter().chain(JAVAC_OPTIONS).map(String::from).collect();
        options.extend(["-d".to_owned(), text(self.classes()), "-cp".to_owned(), class_path]);
        options.extend(crate::build::javac_options(&self.case.test.classes, self.compiler()));
        options
    }

    fn shell_variables(&self) -> impl Iterator<Item = (String, String)> {
        let cell = &self.case.cell;
        let variables = [
            ("TESTSRC", text(self.case.test.folder())),
            ("TESTCLASSES", text(self.classes())),
            ("TESTCLASSPATH", self.class_path()),
            ("TESTJAVA", text(self.test_jdk)),
            ("COMPILEJAVA", text(&self.compiler().home)),
            ("TESTVMOPTS", cell.flags.iter().map(|flag| shell_word(flag)).collect::<Vec<_>>().join(" ")),
            ("STRESSCTL_VM", text(&cell.vm.launcher)),
            ("STRESSCTL_SEED", self.seed.to_string()),
        ];
        variables.into_iter().map(|(name, value)| (name.to_owned(), value))
    }
}
