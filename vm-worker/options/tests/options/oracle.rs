//! Gives one command line to our parser and to HotSpot.

use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use vm_options::{Jdk, OptionError, Options, flags};

pub type Variables<'a> = &'a [(&'a str, &'a str)];

/// The flags are global, so tests take turns with them.
pub fn own_flags() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn parse(line: &str) -> Result<Options, OptionError> {
    parse_with(line, &[])
}

pub fn parse_with(line: &str, variables: Variables) -> Result<Options, OptionError> {
    flags::reset();
    let environment = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
    let mut options = Options::parse_in(line.split_whitespace().map(String::from), &environment)?;
    options.fit(&Jdk::find().unwrap())?;
    Ok(options)
}

/// Whether the JDK's tool succeeded, and its stdout followed by its stderr.
pub fn run(tool: &str, line: &str, variables: Variables) -> (bool, String) {
    let mut command = Command::new(Jdk::find().unwrap().home.join("bin").join(tool));
    let output = command.args(line.split_whitespace()).env_clear().envs(variables.iter().copied()).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}
