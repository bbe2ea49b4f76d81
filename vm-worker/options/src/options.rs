//! The parsed command line, apart from the flags.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::{Assertions, CompileCommands, OptionError, RecorderOptions, ergonomics, flags, launcher, vm_arguments};

/// Looks up an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Main {
    Class(String),
    Jar(String),
    /// `module` or `module/class`.
    Module(String),
    Source(String),
}

impl Main {
    /// The `mode` and `what` that the library's `LauncherHelper.checkAndLoadMain` takes.
    pub fn launcher_arguments(&self) -> (i32, &str) {
        match self {
            Main::Class(class) => (1, class),
            Main::Jar(file) => (2, file),
            Main::Module(module) => (3, module),
            Main::Source(_) => (4, "jdk.compiler/com.sun.tools.javac.launcher.Main"),
        }
    }

    /// What the loaded class's `main` receives: the source launcher takes the file before the program's arguments.
    pub fn main_arguments(&self, arguments: &[String]) -> Vec<String> {
        let file = if let Main::Source(file) = self { Some(file) } else { None };
        file.into_iter().chain(arguments).cloned().collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Action {
    Run {
        main: Main,
        arguments: Vec<String>,
    },
    /// Loads the main class, and does not run it.
    DryRun(Main),
    Version,
    Help,
    ListModules,
    DescribeModule(String),
    /// The library validates while it boots the module system, so nothing is left to do after that.
    ValidateModules,
    /// There is nothing to run: the help goes to stderr, and the exit status is 1.
    #[default]
    Usage,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// System properties, each name once. They override the VM's own.
    pub properties: Vec<(String, String)>,
    pub action: Action,
    /// Print the version before the action.
    pub show_version: bool,
    /// The version or help was asked for with two dashes, which selects stdout over stderr.
    pub print_to_stdout: bool,
    /// The whole `-XshowSettings` option, as `LauncherHelper.showSettings` takes it.
    pub show_settings: Option<String>,
    pub assertions: Assertions,
    /// What the boot loader searches after the module image.
    pub boot_class_path: Vec<PathBuf>,
    pub patched_modules: Vec<(String, Vec<PathBuf>)>,
    pub enable_preview: bool,
    pub verbose_class: bool,
    /// What `RuntimeMXBean.getInputArguments` returns.
    pub vm_arguments: Vec<String>,
    pub compile_commands: CompileCommands,
    pub recorder: RecorderOptions,
    /// Lines for stderr: warnings, and options taken from the environment.
    pub notices: Vec<String>,
}

impl Options {
    /// Parses the arguments after the program's name, sets the flags, and prints the notices and the echo of the
    /// compile commands. Call [`flags::reset`] before parsing a second time.
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Options, OptionError> {
        let text = |text: OsString| text.to_string_lossy().into_owned();
        let options = Options::parse_in(arguments.into_iter().map(text), &|name| std::env::var_os(name).map(text))?;
        options.announce();
        Ok(options)
    }

    /// Prints the notices and the echo of the compile commands.
    pub fn announce(&self) {
        // A closed stream must not stop the program.
        _ = self.notices.iter().try_for_each(|line| writeln!(io::stderr(), "{line}"));
        _ = self.compile_commands.echo().iter().try_for_each(|line| writeln!(io::stdout(), "{line}"));
    }

    /// Like [`Options::parse`], but with the given environment, and printing nothing.
    pub fn parse_in(
        arguments: impl IntoIterator<Item = String>,
        environment: Environment,
    ) -> Result<Options, OptionError> {
        let mut options = Options::default();
        let for_vm = launcher::parse(arguments, environment, &mut options)?;
        vm_arguments::apply(for_vm, environment, &mut options)?;
        ergonomics::settle(&mut options)?;
        options.read_compile_commands();
        options.drop_overridden_properties();
        Ok(options)
    }

    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn set_property(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.properties.push((name.into(), value.into()));
    }

    pub(crate) fn warn(&mut self, warning: impl std::fmt::Display) {
        if flags::PRINT_WARNINGS.get() {
            self.notices.push(format!("vm-worker warning: {warning}"));
        }
    }

    fn drop_overridden_properties(&mut self) {
        let last: HashMap<String, usize> = self.properties.iter().map(|(name, _)| name.clone()).zip(0..).collect();
        let mut places = 0..;
        self.properties.retain(|(name, _)| places.next() == Some(last[name]));
    }

    fn read_compile_commands(&mut self) {
        self.compile_commands.add_lines(&flags::COMPILE_COMMAND.get());
        self.compile_commands.add_compile_only(&flags::COMPILE_ONLY.get());
        let file = flags::COMPILE_COMMAND_FILE.get();
        if !file.is_empty() {
            match crate::words::read(&file) {
                Ok(lines) => self.compile_commands.add_lines(&lines),
                Err(error) => self.warn(format_args!("Could not open CompileCommandFile '{file}': {error}")),
            }
        }
    }
}
