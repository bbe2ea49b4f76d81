//! Turns a test's action tags into steps. What jtreg does unasked, such as building a main class, is a step too.

use std::path::{Path, PathBuf};

use super::TagError;
use super::arguments::{self, Switches};
use super::locate::{self, Found};
use super::options::{ASMTOOLS, JUNIT, Jars, TESTNG};
use super::suite::{Folder, normalize, timeout_ms};
use crate::catalog::jtreg::*;
use crate::catalog::{self, Expect, Step, variables};
use crate::error::did_you_mean;

const RUN_OPTIONS: &[&str] =
    &["fail", "timeout", "othervm", "native", "bootclasspath", "policy", "java.security.policy", "secure"];

/// Each action, with the options that it takes. `/manual` and `applet` make a test unsupported, and go no further.
const ACTIONS: [(&str, &[&str]); 9] = [
    ("main", RUN_OPTIONS),
    ("testng", RUN_OPTIONS),
    ("junit", RUN_OPTIONS),
    ("driver", &["fail", "timeout"]),
    ("shell", &["fail", "timeout"]),
    ("compile", &["fail", "timeout", "ref", "process", "module", "modules", "othervm"]),
    ("build", &[]),
    ("clean", &[]),
    ("ignore", &[]),
];

/// A test's actions, as far as they have been read.
pub struct Script<'a> {
    jars: &'a Jars,
    folder: &'a Folder,
    pub layout: Layout,
    pub steps: Vec<Step>,
    /// The keywords that jtreg gives a test for its actions.
    pub keywords: Vec<&'static str>,
    pub ignore: Option<String>,
    pub unsupported: Option<&'static str>,
    /// The file that describes the test.
    file: &'a Path,
    /// Of the tag that is being read.
    pub line: usize,
    modules: Vec<BuiltModule>,
}

impl<'a> Script<'a> {
    pub fn new(jars: &'a Jars, folder: &'a Folder, file: &'a Path, layout: Layout) -> Self {
        let (steps, keywords, ignore, unsupported, modules) = Default::default();
        Script { jars, folder, file, line: layout.line, layout, steps, keywords, ignore, unsupported, modules }
    }

    pub fn add_library(&mut self, name: &str) -> Result<(), TagError> {
        locate::add_library(&mut self.layout, self.folder, self.jars, name)
    }

    /// `action` is the action's name with its options.
    pub fn add(&mut self, action: &str, words: &[String]) -> Result<(), TagError> {
        let (name, switches) = Switches::parse(action);
        let marks = ["othervm", "driver", "shell", "native", "ignore", "manual", "junit", "testng"];
        self.keywords.extend(marks.into_iter().filter(|&mark| mark == name || switches.has(mark)));
        if self.folder.disallowed_actions.iter().any(|disallowed| disallowed == name) {
            return Err(TagError::Disallowed(name.to_owned()));
        }
        if switches.has("manual") || name == "applet" {
            let reason = if name == "applet" { "applets are not supported" } else { "manual tests are not supported" };
            self.unsupported = Some(reason);
            return Ok(());
        }
        let unknown = || TagError::UnknownAction {
            name: name.to_owned(),
            advice: did_you_mean(name, ACTIONS.map(|(name, _)| name)),
        };
        let (_, allowed) = ACTIONS.iter().find(|(known, _)| *known == name).ok_or_else(unknown)?;
        switches.allow_only(name, allowed)?;
        if name == "ignore" {
            self.ignore = Some(if words.is_empty() { "no reason is given".to_owned() } else { words.join(" ") });
            return Ok(());
        }
        if words.is_empty() {
            return Err(TagError::NoArguments(name.to_owned()));
        }
        let expand = |word: &String| match self.folder.expands_arguments {
            true => arguments::with_variables(word, &self.layout),
            false => Ok(variables::escape(word)),
        };
        let words = &words.iter().map(expand).collect::<Result<Vec<_>, _>>()?;
        match name {
            "build" => self.build(words),
            "clean" => self.clean(words),
            "compile" => self.compile(&switches, words),
            "shell" => self.shell(&switches, words),
            "driver" => self.run(Runner::Driver, &switches, words),
            "testng" => self.run(Runner::TestNg, &switches, words),
            "junit" => self.run(Runner::JUnit, &switches, words),
            _ => self.run(Runner::Main, &switches, words),
        }
    }

    pub fn build(&mut self, names: &[String]) -> Result<(), TagError> {
        let found = names.iter().map(|name| locate::sources(&self.layout, name)).collect::<Result<Vec<_>, _>>()?;
        self.build_found(found.into_iter().flatten().collect())
    }

    /// One compilation for each class folder: the libraries' as they are first named, then the test's own.
    pub fn build_found(&mut self, mut found: Vec<Found>) -> Result<(), TagError> {
        found.sort_by_key(|one| !self.layout.libraries.contains(&one.location));
        let mut compilations: Vec<(Compilation, Vec<String>)> = Vec::new();
        for Found { location, module, source } in found {
            let patch = if location.holds == Contents::Patches { module.clone() } else { None };
            let at = compilations.iter().position(|(other, _)| other.location == location && other.patch == patch);
            let at = at.unwrap_or_else(|| {
                compilations.push((Compilation { location, patch, ..Compilation::default() }, Vec::new()));
                compilations.len() - 1
            });
            compilations[at].0.sources.push(source);
            compilations[at].1.extend(module);
        }
        compilations
            .into_iter()
            .try_for_each(|(compilation, modules)| self.push_compilation(compilation, modules).map(drop))
    }

    fn clean(&mut self, names: &[String]) -> Result<(), TagError> {
        if let Some(name) = names.iter().find(|name| name.contains('/')) {
            return Err(TagError::NotAClass(name.clone()));
        }
        let files = names.iter().map(|name| self.layout.own.classes.join(name.replace('.', "/") + ".class"));
        self.push(Work::Clean(files.collect()));
        Ok(())
    }

    fn compile(&mut self, switches: &Switches, words: &[String]) -> Result<(), TagError> {
        let module = switches.value("module")?;
        let location = match (module, switches.has("modules")) {
            (Some(_), true) => return Err(TagError::ModuleAndModules),
            (Some(module), false) => {
                locate::own_module(&self.layout, module).ok_or_else(|| TagError::NoModule(module.to_owned()))?
            }
            (None, true) => locate::own_modules(&self.layout),
            (None, false) => self.layout.own.clone(),
        };
        let is_source = |word: &String| word == "${test.file}" || locate::is_source(Path::new(word));
        let (files, flags): (Vec<_>, Vec<_>) = words.iter().cloned().partition(is_source);
        check_compile(switches, &files, &flags)?;
        let folder = location.sources.join(module.unwrap_or_default());
        let sources = files.iter().map(|name| self.source(&folder, name)).collect::<Result<Vec<_>, _>>()?;
        let module_of = |source: &Source| Some(source.file.strip_prefix(&folder).ok()?.iter().next()?.to_str()?.into());
        let modules = match switches.has("modules") {
            true => sources.iter().filter_map(module_of).collect(),
            false => module.map(str::to_owned).into_iter().collect(),
        };
        let compilation = Compilation {
            sources,
            patch: module.filter(|_| location.holds == Contents::Patches).map(str::to_owned),
            reference: switches.value("ref")?.map(|name| self.beside_test(name)).transpose()?,
            location,
        };
        let step = self.push_compilation(compilation, modules)?;
        step.flags = flags;
        set_outcome(step, switches, None, 1)
    }

    /// A file that `@compile` names, relative to `folder`.
    fn source(&self, folder: &Path, name: &str) -> Result<Source, TagError> {
        let file = if name == "${test.file}" {
            self.file.to_owned()
        } else if let Some(relative) = name.strip_prefix("${test.src}/") {
            self.beside_test(relative)?
        } else if name.contains("${") {
            // An earlier action may write a file that a variable leads to.
            if name.starts_with("${") { name.into() } else { Path::new("${test.src}").join(name) }
        } else {
            existing(normalize(&folder.join(name)))?
        };
        Ok(Source { file, unless: None })
    }

    fn shell(&mut self, switches: &Switches, words: &[String]) -> Result<(), TagError> {
        let step = self.push(Work::Shell(self.beside_test(&words[0])?));
        step.args = arguments::unquoted(&words[1..]);
        set_outcome(step, switches, None, 1)
    }

    pub fn run(&mut self, runner: Runner, switches: &Switches, words: &[String]) -> Result<(), TagError> {
        let (flags, rest) = arguments::split_flags(words);
        let (name, args) = rest.split_first().ok_or_else(|| TagError::NoClass(runner.name()))?;
        if let (Runner::TestNg | Runner::JUnit, Some(argument)) = (runner, args.first()) {
            return Err(TagError::FrameworkArgument { action: runner.name(), argument: argument.clone() });
        }
        let program = self.program(runner, switches, name)?;
        let is_own_vm = switches.has("othervm") || switches.has("bootclasspath");
        match flags.first() {
            Some(flag) if runner == Runner::Driver => {
                return Err(TagError::DriverFlag(flag.clone()));
            }
            Some(flag) if !is_own_vm => return Err(TagError::FlagNeedsOtherVm(flag.clone())),
            _ if !is_own_vm && program.security_manager.is_some() => {
                return Err(TagError::ManagerNeedsOtherVm);
            }
            _ => {}
        }
        self.use_framework(runner)?;
        self.build(std::slice::from_ref(name))?;
        let step = self.push(Work::Run(program));
        (step.flags, step.args) = (flags.to_vec(), args.to_vec());
        set_outcome(step, switches, Some(EXIT_PASSED), EXIT_FAILED)
    }

    fn program(&self, runner: Runner, switches: &Switches, name: &str) -> Result<Program, TagError> {
        let (module, class) = name.split_once('/').map_or((None, name), |(module, class)| (Some(module), class));
        if switches.has("native") && self.layout.native_path.is_none() {
            return Err(TagError::NoNativePath);
        }
        // As for the launcher, `java.security.policy==FILE` replaces the JDK's policy, and one `=` adds to it.
        let property = switches.value("java.security.policy")?;
        let policy = switches.value("policy")?.or(property.map(|name| name.trim_start_matches('=')));
        Ok(Program {
            runner,
            module: module.map(str::to_owned),
            class: class.to_owned(),
            on_boot_path: switches.has("bootclasspath") || self.layout.own.on_boot_path,
            native: switches.has("native"),
            policy: policy.map(|name| self.beside_test(name)).transpose()?,
            extends_policy: property.is_some_and(|name| !name.starts_with('=')),
            security_manager: switches.value("secure")?.or(policy.and(Some("default"))).map(str::to_owned),
        })
    }

    pub fn use_framework(&mut self, runner: Runner) -> Result<(), TagError> {
        let jars = match runner {
            Runner::TestNg => self.jars.of(TESTNG)?,
            Runner::JUnit => self.jars.of(JUNIT)?,
            Runner::Main | Runner::Driver => return Ok(()),
        };
        if !self.layout.frameworks.contains(&jars[0]) {
            self.layout.frameworks.extend(jars);
        }
        Ok(())
    }

    fn beside_test(&self, name: &str) -> Result<PathBuf, TagError> {
        existing(normalize(&self.layout.own.sources.join(name)))
    }

    fn push_compilation(&mut self, compilation: Compilation, modules: Vec<String>) -> Result<&mut Step, TagError> {
        if compilation.sources.iter().any(|source| source.file.extension().is_some_and(|end| end != "java")) {
            self.layout.assembler = self.jars.of(ASMTOOLS)?;
        }
        let (parent, is_patch) = (compilation.location.classes.clone(), compilation.patch.is_some());
        let at = self.steps.len();
        self.push(Work::Compile(compilation));
        for name in modules {
            let module = BuiltModule { name, parent: parent.clone(), is_patch };
            if !self.modules.contains(&module) {
                self.modules.push(module);
            }
        }
        Ok(&mut self.steps[at])
    }

    fn push(&mut self, work: Work) -> &mut Step {
        let action = catalog::Action::Jtreg(Box::new(Action { line: self.line, work, modules: self.modules.clone() }));
        let (flags, args, env) = Default::default();
        let timeout_ms = Some(self.folder.timeout_ms);
        self.steps.push_mut(Step { action, flags, args, env, timeout_ms, expect: Expect::default() })
    }
}

fn check_compile(switches: &Switches, files: &[String], flags: &[String]) -> Result<(), TagError> {
    let assembles = files.iter().any(|file| file.ends_with(".jasm") || file.ends_with(".jcod"));
    if files.is_empty() && !switches.has("process") {
        Err(TagError::NothingToCompile)
    } else if flags.iter().any(|flag| flag == "-d") {
        Err(TagError::OwnDestination)
    } else if assembles && (switches.has("fail") || switches.has("ref")) {
        Err(TagError::OutcomeOfAssembler)
    } else {
        Ok(())
    }
}

/// Applies `/timeout` and `/fail`, given the exit statuses of a pass and a failure.
fn set_outcome(step: &mut Step, switches: &Switches, passed: Option<i32>, failed: i32) -> Result<(), TagError> {
    step.timeout_ms = switches.value("timeout")?.map(timeout_ms).transpose()?.or(step.timeout_ms);
    step.expect.exit = if switches.has("fail") { Some(failed) } else { passed };
    Ok(())
}

fn existing(file: PathBuf) -> Result<PathBuf, TagError> {
    if file.is_file() { Ok(file) } else { Err(TagError::NoFile(file)) }
}
