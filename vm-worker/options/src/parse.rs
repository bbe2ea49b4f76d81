//! Takes a command line through the stages of parsing.

use std::collections::HashMap;
use std::ffi::OsString;

use crate::{Environment, OptionError, Options, ergonomics, flags, launcher, vm_arguments, words};

impl Options {
    /// Parses the arguments after the program's name, sets the flags, and prints the notices and the echo of the
    /// compile commands. Call [`flags::reset`] before parsing a second time.
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Options, OptionError> {
        let text = |text: OsString| text.to_string_lossy().into_owned();
        let options = Options::parse_in(arguments.into_iter().map(text), &|name| std::env::var_os(name).map(text))?;
        options.announce();
        Ok(options)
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
            match words::read(&file) {
                Ok(lines) => self.compile_commands.add_lines(&lines),
                Err(error) => self.warn(format_args!("Could not open CompileCommandFile '{file}': {error}")),
            }
        }
        if self.compile_commands.has_locked_blackhole {
            self.warn(
                "Blackhole compile option is experimental and must be enabled via -XX:+UnlockExperimentalVMOptions",
            );
        }
    }
}
