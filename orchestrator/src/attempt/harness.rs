//! One attempt at a jtreg test: its class tree, and the command line and environment of each action.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::command::Stage;
use super::methods::METHODS_FILE;
use crate::build::QUICK_START;
use crate::catalog::jtreg::*;
use crate::catalog::{Step, variables};
use crate::error::{IoContext, Result};
use crate::jtreg::javac::{Tree, merge_paths};
use crate::jtreg::locate;
use crate::jtreg::{NAMES, for_driver, prebuild};
use crate::process::{CommandLine, search_path, text};

const WRAPPER: &str = "com.sun.javatest.regtest.agent.MainWrapper";
pub const BUILDER: &str = "stressctl.jtreg.Builder";
const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

/// The compiler's options that ask for annotation processors.
const PROCESSING: [&str; 6] =
    ["-processor", "-processorpath", "--processor-path", "--processor-module-path", "-proc:only", "-Xprint"];

pub struct Harness<'a> {
    stage: &'a Stage<'a>,
    layout: &'a Layout,
    /// The root of the class tree.
    classes: PathBuf,
    /// How many of the first steps were done ahead.
    prebuilt: usize,
}

impl<'a> Harness<'a> {
    /// Makes the class tree and the policy files.
    pub fn set_up(stage: &'a Stage, layout: &'a Layout) -> Result<Harness<'a>> {
        let mut harness = Harness { stage, layout, classes: stage.classes(), prebuilt: 0 };
        harness.write_files().cannot("write to", stage.folder)?;
        Ok(harness)
    }

    fn write_files(&mut self) -> io::Result<()> {
        let steps = &self.stage.case.test.steps;
        self.layout.packages().try_for_each(|place| std::fs::create_dir_all(self.classes.join(&place.classes)))?;
        let leading = prebuild::leading_steps(steps);
        if leading > 0 && self.install(leading - 1)? {
            self.prebuilt = leading;
        }
        for action in steps.iter().filter_map(|step| step.action.jtreg()) {
            if let Work::Run(Program { policy: Some(policy), .. }) = &action.work {
                // A policy that has vanished grants nothing, and the test will say so.
                let own = std::fs::read(policy).unwrap_or_default();
                std::fs::write(self.policy_file(action), [self.grants().into_bytes(), own].concat())?;
            }
        }
        Ok(())
    }

    fn install(&self, step: usize) -> io::Result<bool> {
        self.stage.built.classes.as_ref().map_or(Ok(false), |entry| prebuild::install(entry, step, &self.classes))
    }

    /// Whether a step needs no process, because its classes are there or could be taken from the cache.
    pub fn is_done(&self, step: usize) -> Result<bool> {
        let work = self.stage.case.test.steps[step].action.jtreg().map(|action| &action.work);
        let Some(Work::Compile(Compilation { sources, .. })) = work.filter(|_| step >= self.prebuilt) else {
            return Ok(step < self.prebuilt);
        };
        let is_built = |source: &Source| source.unless.as_ref().is_some_and(|class| self.classes.join(class).exists());
        let are_built = || !sources.is_empty() && sources.iter().all(is_built);
        Ok(are_built() || (self.install(step).cannot("write to", &self.classes)? && are_built()))
    }

    /// With `reports`, the runner reads the status line, so a pass need not exit with 95.
    pub fn command(&self, step: &Step, action: &Action, reports: bool) -> CommandLine {
        let values = self.values(action);
        let value_of = |name: &str| Some(values.get(name).map_or("", String::as_str));
        let finish = |words: &[String]| Vec::from_iter(words.iter().map(|word| variables::finish(word, value_of)));
        let mut command = match &action.work {
            Work::Compile(compilation) => {
                let mut compilation = compilation.clone();
                for source in compilation.sources.iter_mut().filter(|source| source.file.is_relative()) {
                    source.file = variables::finish(&text(&source.file), value_of).into();
                }
                self.compiler(action, &compilation, &values, finish(&step.flags))
            }
            Work::Clean(files) => self.builder(definitions(&values).collect(), self.tree().clean(files)),
            Work::Run(program) => self.java(action, program, &values, finish(&step.flags)),
            Work::Shell(script) => shell(script, &values),
        };
        if reports && matches!(action.work, Work::Run(_)) {
            command.args.insert(0, "-Dstressctl.mayReturn=true".to_owned());
        }
        command.args.extend(finish(&step.args));
        // Without a UTF-8 locale a JVM cannot open a path that is not ASCII.
        command.env.insert("LANG".to_owned(), "C.UTF-8".to_owned());
        command.env.extend(step.env.clone());
        let loads_native_code = matches!(action.work, Work::Shell(_) | Work::Run(Program { native: true, .. }));
        if let Some(folder) = self.layout.native_path.as_ref()
            && loads_native_code
        {
            let given = step.env.get(LIBRARY_PATH).cloned().or_else(|| std::env::var(LIBRARY_PATH).ok());
            let entries = given.into_iter().filter(|path| !path.is_empty()).chain([text(folder)]);
            command.env.insert(LIBRARY_PATH.to_owned(), search_path(entries));
        }
        command
    }

    fn tree(&self) -> Tree<'_> {
        Tree { test: &self.stage.case.test, layout: self.layout, root: &self.classes }
    }

    fn values(&self, action: &Action) -> IndexMap<&'static str, String> {
        let (layout, Stage { case, settings, .. }) = (self.layout, self.stage);
        let vm_flags = case.cell.flags.strip_suffix(&layout.java_options[..]).unwrap_or(&case.cell.flags);
        let class_path = layout.packages().map(|place| self.classes_of(place)).chain(layout.jars.iter().cloned());
        let tool_flags: Vec<_> = vm_flags.iter().map(|flag| format!("-J{flag}")).collect();
        let module_path = |patches: bool| {
            let mut parents = Vec::from_iter(action.modules.iter().filter(|module| module.is_patch == patches));
            parents.dedup_by_key(|module| &module.parent);
            search_path(parents.iter().map(|module| self.classes.join(&module.parent)))
        };
        let always = [
            ("test.name", case.test.id.clone()),
            ("test.file", text(&case.test.file)),
            ("test.root", text(&layout.root)),
            ("test.src", text(&layout.own.sources)),
            ("test.src.path", search_path(layout.packages().map(|place| &place.sources))),
            ("test.classes", text(self.classes.join(&layout.own.classes))),
            ("test.class.path", search_path(class_path)),
            ("test.jdk", text(self.stage.test_jdk)),
            ("compile.jdk", text(&self.stage.compiler().home)),
            ("test.vm.opts", vm_flags.join(" ")),
            ("test.tool.vm.opts", tool_flags.join(" ")),
            ("test.java.opts", case.cell.flags[vm_flags.len()..].join(" ")),
            ("test.compiler.opts", layout.compiler_options.join(" ")),
            ("test.timeout.factor", format!("{:?}", settings.timeout_factor)),
        ];
        let if_any = [
            ("test.modules", layout.modules.join(" ")),
            ("test.nativepath", search_path(&layout.native_path)),
            ("test.module.path", module_path(false)),
            ("test.patch.path", module_path(true)),
            ("test.enable.preview", if layout.preview { "true" } else { "" }.to_owned()),
            ("test.main.class", layout.main_class.clone().unwrap_or_default()),
            ("test.query", layout.query.clone().unwrap_or_default()),
            (ThreadFactory::PROPERTY, layout.thread_factory.map_or("", ThreadFactory::name).to_owned()),
        ];
        always.into_iter().chain(if_any.into_iter().filter(|(_, value)| !value.is_empty())).collect()
    }

    fn classes_of(&self, place: &Location) -> PathBuf {
        self.classes.join(&place.classes).components().collect()
    }

    /// An annotation processor runs in the compiler's VM, so that VM has the test's properties and modules.
    fn compiler(
        &self,
        action: &Action,
        compilation: &Compilation,
        values: &IndexMap<&str, String>,
        flags: Vec<String>,
    ) -> CommandLine {
        let (for_vm, flags): (Vec<_>, Vec<_>) = flags.into_iter().partition(|flag| flag.starts_with("-J"));
        let mut vm_flags: Vec<_> = definitions(values).collect();
        if flags.iter().any(|flag| PROCESSING.contains(&flag.as_str())) {
            vm_flags.extend(self.stage.case.test.classes.run_options());
        }
        vm_flags.extend(for_vm.iter().map(|flag| flag["-J".len()..].to_owned()));
        self.builder(vm_flags, self.tree().compile(action, compilation, &flags, self.stage.compiler().release()))
    }

    fn builder(&self, vm_flags: Vec<String>, arguments: Vec<String>) -> CommandLine {
        let start = QUICK_START.into_iter().map(str::to_owned).chain(vm_flags);
        let class = ["-cp".to_owned(), text(&self.stage.built.support), BUILDER.to_owned()];
        let args = start.chain(class).chain(arguments).collect();
        CommandLine { program: self.stage.compiler().tool("java"), args, env: IndexMap::new() }
    }

    /// The test's flags come last, so they win. The class path is in the environment, for the VMs that the test starts.
    fn java(
        &self,
        action: &Action,
        program: &Program,
        values: &IndexMap<&str, String>,
        flags: Vec<String>,
    ) -> CommandLine {
        let (cell, Program { module, class, .. }) = (&self.stage.case.cell, program);
        let (boot_path, class_path) = self.class_paths(program);
        let env = IndexMap::from([("CLASSPATH".to_owned(), search_path(class_path))]);
        let mut options: Vec<_> = definitions(values).collect();
        options.push(format!("-Dstressctl.seed={}", self.stage.seed));
        if matches!(program.runner, Runner::TestNg | Runner::JUnit) {
            options.push(format!("-Dstressctl.methods={}", text(self.stage.folder.join(METHODS_FILE))));
        }
        options.extend((!boot_path.is_empty()).then(|| format!("-Xbootclasspath/a:{}", search_path(boot_path))));
        options.extend(self.tree().module_options(action, true));
        if let Some((module, (package, _))) = module.as_ref().zip(class.rsplit_once('.')) {
            options
                .extend([format!("--add-modules={module}"), format!("--add-exports={module}/{package}=ALL-UNNAMED")]);
        }
        if self.needs_frameworks_as_modules(action, program) {
            options.push(format!("--module-path={}", search_path(&self.layout.frameworks)));
            options.push("--add-modules=ALL-MODULE-PATH".to_owned());
        }
        options.extend(self.layout.preview.then(|| "--enable-preview".to_owned()));
        options.extend(if program.runner == Runner::Driver { for_driver(&cell.flags) } else { cell.flags.clone() });
        if program.runner == Runner::JUnit && self.layout.uses_temp_dir {
            options.push(format!("-Djava.io.tmpdir={}", text(self.stage.scratch())));
        }
        // As under jtreg, even without `/native`: some of OpenJDK's tests load a library and do not say so.
        if let Some(folder) = &self.layout.native_path {
            options.push(format!("-Djava.library.path={}", text(folder)));
        }
        if program.policy.is_some() {
            let replaces = if program.extends_policy { "" } else { "=" };
            options.push(format!("-Djava.security.policy={replaces}{}", text(self.policy_file(action))));
        }
        options.extend(program.security_manager.iter().map(|class| format!("-Djava.security.manager={class}")));
        let mut args = merge_paths(options.into_iter().chain(flags).collect());
        // A class path among the flags replaces the environment's.
        if let Some(at) = args.iter().position(|flag| flag == "-classpath") {
            args[at + 1] += &format!(":{}", env["CLASSPATH"]);
        }
        args.extend([WRAPPER, program.runner.name(), class].map(str::to_owned));
        CommandLine { program: cell.vm.launcher.clone(), args, env }
    }

    /// A module of the test's own may require a framework, even if the class that runs is outside it. As under jtreg,
    /// that counts only if the test's folder has nothing but modules.
    fn needs_frameworks_as_modules(&self, action: &Action, program: &Program) -> bool {
        let mut modules = action.modules.iter().filter(|module| !module.is_patch);
        let own = locate::own_modules(self.layout).classes;
        !self.layout.frameworks.is_empty()
            && modules.any(|module| {
                Some(&module.name) == program.module.as_ref()
                    || module.parent == own && locate::contents(&self.layout.own.sources) == Contents::Modules
            })
    }

    /// The boot class path and the class path. Source folders are on them for their resources.
    fn class_paths(&self, program: &Program) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let (mut boot, mut plain) = (Vec::new(), Vec::new());
        for place in self.layout.packages() {
            let path = if program.on_boot_path || place.on_boot_path { &mut boot } else { &mut plain };
            path.extend([self.classes_of(place), place.sources.clone()]);
        }
        // A class in one of the JDK's modules sees the framework only if the boot loader has it.
        let needs_boot_jars = !boot.is_empty() || self.patches_any();
        if program.on_boot_path { &mut boot } else { &mut plain }.extend_from_slice(&self.layout.jars);
        if needs_boot_jars { &mut boot } else { &mut plain }.extend_from_slice(&self.layout.frameworks);
        plain.push(self.stage.built.support.clone());
        (boot, plain)
    }

    fn patches_any(&self) -> bool {
        let actions = self.stage.case.test.steps.iter().filter_map(|step| step.action.jtreg());
        actions.flat_map(|action| &action.modules).any(|module| module.is_patch)
    }

    fn policy_file(&self, action: &Action) -> PathBuf {
        self.stage.folder.join(format!("line-{}.policy", action.line))
    }

    /// What goes before a test's own policy: our code and the frameworks may do anything, and all may read the classes.
    fn grants(&self) -> String {
        let quoted = |path: &Path| text(path).replace('\\', "\\\\").replace('"', "\\\"");
        let trust = |path: &Path| {
            let url = quoted(path).replace('%', "%25").replace('#', "%23");
            format!("grant codeBase \"file:{url}\" {{ permission java.security.AllPermission; }};\n")
        };
        let trusted = [self.stage.built.support.join("")].into_iter().chain(self.layout.frameworks.iter().cloned());
        let read =
            format!("grant {{ permission java.io.FilePermission \"{}/-\", \"read\"; }};\n", quoted(&self.classes));
        trusted.map(|path| trust(&path)).chain([read]).collect()
    }
}

fn definitions(values: &IndexMap<&str, String>) -> impl Iterator<Item = String> {
    values.iter().map(|(name, value)| format!("-D{name}={value}"))
}

fn shell(script: &Path, values: &IndexMap<&str, String>) -> CommandLine {
    let named = NAMES.iter().filter_map(|(property, variable)| Some((*variable, values.get(property)?.as_str())));
    let variables = named.chain([("FS", "/"), ("PS", ":"), ("NULL", "/dev/null")]);
    let env = variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    CommandLine { program: "/bin/sh".into(), args: vec![text(script)], env }
}
