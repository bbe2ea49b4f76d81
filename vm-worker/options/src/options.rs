//! The parsed command line, apart from the flags.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::log::LogConfig;
use crate::{Agent, Assertions, CompileCommands, Jdk, OptionError, RecorderOptions, flags};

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
    pub fn launcher_arguments(&self, jdk: &Jdk) -> (i32, &str) {
        match self {
            Main::Class(class) => (1, class),
            Main::Jar(file) => (2, file),
            Main::Module(module) => (3, module),
            Main::Source(_) if jdk.release() < 22 => (4, "jdk.compiler/com.sun.tools.javac.launcher.Main"),
            Main::Source(_) => (4, "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher"),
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
    /// `-Xlog:help`.
    LogHelp,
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
    /// In the order of their loading.
    pub agents: Vec<Agent>,
    pub enable_preview: bool,
    pub disables_finalization: bool,
    /// The options that older libraries do not know, each with the first release that does.
    pub newer_options: Vec<(String, u16)>,
    pub log: LogConfig,
    /// `-Xloggc`, which `log` takes in once PrintGCDetails is known.
    pub gc_log_file: Option<String>,
    /// What `RuntimeMXBean.getInputArguments` returns.
    pub vm_arguments: Vec<String>,
    /// The options that were accepted and change nothing.
    pub without_effect: Vec<String>,
    pub compile_commands: CompileCommands,
    pub recorder: RecorderOptions,
    /// Lines for stderr: warnings, and options taken from the environment.
    pub notices: Vec<String>,
}

impl Options {
    /// Settles what depends on the JDK, which is not looked for until the command line is known to be good.
    pub fn fit(&mut self, jdk: &Jdk) -> Result<(), OptionError> {
        if let Some((option, release)) = self.newer_options.iter().find(|(_, release)| jdk.release() < *release) {
            return Err(OptionError::Vm(format!("Unrecognized option: {option}\nIt needs JDK {release} or later.")));
        }
        let (main, arguments) = match &self.action {
            Action::Run { main, arguments } => (main, arguments.as_slice()),
            Action::DryRun(main) => (main, [].as_slice()),
            _ => return Ok(()),
        };
        let command = [vec![main.launcher_arguments(jdk).1.to_owned()], main.main_arguments(arguments)].concat();
        // It goes first, so that a `-D` of the same name wins.
        self.properties.insert(0, ("sun.java.command".into(), command.join(" ")));
        Ok(())
    }

    /// Prints the notices and the echo of the compile commands.
    pub fn announce(&self) {
        // A closed stream must not stop the program.
        _ = self.notices.iter().try_for_each(|line| writeln!(io::stderr(), "{line}"));
        let stream: &mut dyn Write =
            if crate::flags::DISPLAY_VM_OUTPUT_TO_STDERR.get() { &mut io::stderr() } else { &mut io::stdout() };
        _ = self.compile_commands.echo().iter().try_for_each(|line| writeln!(stream, "{line}"));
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
}
