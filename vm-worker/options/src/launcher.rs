//! The launcher's share of the command line: argument files, what to run, and options whose value is the next word.

use std::collections::VecDeque;
use std::path::Path;

use crate::error::{OptionError, Result};
use crate::{Action, Environment, Main, Options, class_path, modules, words};

const VARIABLE: &str = "JDK_JAVA_OPTIONS";
const CLASS_PATH: &str = "java.class.path";

/// Sets the action and the launcher's properties. Returns the options left for the VM, each a single word.
pub fn parse(
    arguments: impl IntoIterator<Item = String>,
    environment: Environment,
    options: &mut Options,
) -> Result<Vec<String>> {
    let mut launcher = Launcher { options, for_vm: Vec::new(), main: None, is_source: false, dry_run: false };
    if let Some(path) = environment("CLASSPATH") {
        launcher.options.set_property(CLASS_PATH, class_path::expand_wildcards(&path));
    }
    launcher.options.set_property("sun.java.launcher", "SUN_STANDARD");

    let mut words = Words { pending: VecDeque::new(), expands_files: true };
    if let Some(text) = environment(VARIABLE) {
        launcher.options.notices.push(format!("NOTE: Picked up {VARIABLE}: {text}"));
        let split = words::split_quoted(&text);
        words.add(split.ok_or_else(|| error(format!("Unmatched quote in environment variable {VARIABLE}")))?, true);
    }
    words.add(arguments, false);

    while !launcher.is_done() {
        let Some(word) = words.next()? else { break };
        launcher.take(&word.text, &mut words)?;
        if word.from_variable && (launcher.main.is_some() || launcher.dry_run || launcher.is_done()) {
            return Err(error(match word.text.starts_with('-') {
                true => format!("Option {} is not allowed in environment variable {VARIABLE}", word.text),
                false => format!("Cannot specify main class in environment variable {VARIABLE}"),
            }));
        }
    }
    Ok(launcher.finish(words.pending.into_iter().map(|word| word.text).collect()))
}

fn error(message: String) -> OptionError {
    OptionError::Launcher(message)
}

struct Word {
    text: String,
    from_variable: bool,
    from_file: bool,
}

/// Expands an `@argfile` only when it is reached, since those after the main class belong to the program.
struct Words {
    pending: VecDeque<Word>,
    expands_files: bool,
}

impl Words {
    fn add(&mut self, words: impl IntoIterator<Item = String>, from_variable: bool) {
        self.pending.extend(words.into_iter().map(|text| Word { text, from_variable, from_file: false }));
    }

    fn next(&mut self) -> Result<Option<Word>> {
        while let Some(word) = self.pending.pop_front() {
            let file = word.text.strip_prefix('@').filter(|it| self.expands_files && !word.from_file && !it.is_empty());
            let Some(file) = file else { return Ok(Some(word)) };
            if file.starts_with('@') {
                return Ok(Some(Word { text: file.into(), ..word }));
            }
            let text = words::read(file).map_err(|cause| error(format!("could not open `{file}': {cause}")))?;
            for text in words::split_argument_file(&text).into_iter().rev() {
                self.pending.push_front(Word { text, from_variable: word.from_variable, from_file: true });
            }
        }
        Ok(None)
    }
}

struct Launcher<'a> {
    options: &'a mut Options,
    for_vm: Vec<String>,
    main: Option<Main>,
    is_source: bool,
    dry_run: bool,
}

impl Launcher<'_> {
    fn is_done(&self) -> bool {
        self.main.is_some() || matches!(self.options.action, Action::Version | Action::Help)
    }

    fn take(&mut self, word: &str, words: &mut Words) -> Result<()> {
        let (name, attached) = match word.split_once('=') {
            Some((name, value)) if word.starts_with("--") => (name, Some(value)),
            _ => (word, None),
        };
        let mut value = |what: &str| {
            let value = match attached {
                Some(value) => Some(value.to_owned()),
                None => words.next()?.map(|word| word.text).filter(|text| !text.starts_with('-')),
            };
            let value = value.filter(|value| !value.is_empty() || what.starts_with("class path"));
            value.ok_or_else(|| error(format!("{word} requires {what}")))
        };
        let name = if name == "-p" { "--module-path" } else { name };
        match name {
            "-cp" | "-classpath" | "--class-path" => self.set_class_path(&value("class path specification")?),
            "-jar" | "-m" | "--module" if self.is_source => {
                return Err(error(format!("option {name} is not allowed with --source")));
            }
            // Options may stand between `-jar` and its file.
            "-jar" => return self.take_jar(words),
            "-m" | "--module" => self.main = Some(Main::Module(value("module name")?)),
            "-d" | "--describe-module" => self.options.action = Action::DescribeModule(value("module name")?),
            "--source" => {
                self.is_source = true;
                self.for_vm.push(format!("-Djdk.internal.javac.source={}", value("source version")?));
            }
            "--disable-@files" => words.expands_files = false,
            _ => match modules::required_value(name) {
                Some(what) => self.for_vm.push(format!("{name}={}", value(what)?)),
                None => self.take_switch(word),
            },
        }
        Ok(())
    }

    fn take_jar(&mut self, words: &mut Words) -> Result<()> {
        while !self.is_done() {
            let word = words.next()?.ok_or_else(|| error("-jar requires jar file specification".into()))?.text;
            if !word.starts_with('-') {
                self.main = Some(Main::Jar(word));
            } else if word != "-jar" {
                self.take(&word, words)?;
            }
        }
        Ok(())
    }

    fn take_switch(&mut self, word: &str) {
        let options = &mut *self.options;
        match word {
            "-version" | "--version" | "-fullversion" | "--full-version" | "-Xinternalversion" => {
                (options.action, options.print_to_stdout) = (Action::Version, word.starts_with("--"));
            }
            "-h" | "-?" | "-help" | "--help" | "-X" | "--help-extra" => {
                (options.action, options.print_to_stdout) = (Action::Help, word.starts_with("--"));
            }
            "-showversion" | "--show-version" => {
                (options.show_version, options.print_to_stdout) = (true, word.starts_with("--"));
            }
            "--list-modules" => options.action = Action::ListModules,
            "--validate-modules" => {
                options.action = Action::ValidateModules;
                self.for_vm.push("-Djdk.module.validation=true".into());
            }
            "--dry-run" => self.dry_run = true,
            "-server" | "-client" => {}
            _ if word.split(':').next() == Some("-XshowSettings") => options.show_settings = Some(word.into()),
            _ if word.starts_with('-') => self.for_vm.push(vm_spelling(word)),
            _ if self.is_source || word.ends_with(".java") && Path::new(word).exists() => {
                self.main = Some(Main::Source(word.into()));
            }
            _ => self.main = Some(Main::Class(word.into())),
        }
    }

    fn set_class_path(&mut self, path: &str) {
        self.for_vm.push(format!("-D{CLASS_PATH}={}", class_path::expand_wildcards(path)));
    }

    fn finish(mut self, arguments: Vec<String>) -> Vec<String> {
        if self.options.property(CLASS_PATH).is_none() {
            let default = if matches!(self.main, Some(Main::Class(_) | Main::Source(_))) { "." } else { "" };
            self.options.set_property(CLASS_PATH, default);
        }
        let Some(main) = self.main else { return self.for_vm };
        match &main {
            Main::Class(_) => {}
            Main::Jar(file) => self.for_vm.push(format!("-D{CLASS_PATH}={file}")),
            Main::Module(name) => {
                let module = name.split_once('/').map_or(name.as_str(), |(module, _)| module);
                self.for_vm.push(format!("-Djdk.module.main={module}"));
            }
            Main::Source(_) => self.for_vm.push("--add-modules=ALL-DEFAULT".into()),
        }
        if self.options.action == Action::Usage {
            self.options.action = if self.dry_run { Action::DryRun(main) } else { Action::Run { main, arguments } };
        }
        self.for_vm
    }
}

/// The launcher's own names for some of the VM's options.
fn vm_spelling(option: &str) -> String {
    let is_size = |prefix| option.strip_prefix(prefix).is_some_and(|size: &str| size.starts_with(char::is_numeric));
    match option {
        "--show-module-resolution" => "-Djdk.module.showModuleResolution=true".into(),
        "-Xdiag" => "-Dsun.java.launcher.diag=true".into(),
        "-verbosegc" => "-verbose:gc".into(),
        "-noverify" => "-Xverify:none".into(),
        "-verify" | "-Xfuture" => "-Xverify:all".into(),
        "-verifyremote" => "-Xverify:remote".into(),
        _ if option == "-noclassgc" || ["-mx", "-ms", "-ss"].into_iter().any(is_size) => format!("-X{}", &option[1..]),
        _ => option.into(),
    }
}
