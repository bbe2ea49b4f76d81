//! The diagnostic commands, which `jcmd` and the DiagnosticCommand bean share.
//!
//! Each is declared once, in its module's `COMMANDS`. Parsing, `help` and the bean's descriptions all come from that.

pub mod agents;
mod arguments;
pub mod bean;
mod classes;
mod command;
pub mod compiler;
mod memory;
mod recorder;
pub mod threads;
mod vm;

pub use command::{Source, text_from};
pub use vm::{FlagError, set_flag};
use vm_runtime::library::error;
use vm_runtime::{JavaResult, Thread};

use self::arguments::{Arguments, Kind, Parameter};
use self::command::{Call, Command};

static TABLES: [&[Command]; 8] = [
    agents::COMMANDS,
    classes::COMMANDS,
    compiler::COMMANDS,
    memory::COMMANDS,
    recorder::COMMANDS,
    threads::COMMANDS,
    vm::COMMANDS,
    &[HELP],
];

const HELP: Command = Command::new("help", "List the commands, or describe one.", help).taking(&[
    Parameter::option("-all", Kind::Boolean, "Describe each command in a line"),
    Parameter::optional("command name", Kind::Text, "The command to describe"),
]);

/// By name.
fn available(thread: &Thread) -> JavaResult<Vec<&'static Command>> {
    let mut commands = Vec::new();
    for command in TABLES.into_iter().flatten() {
        if command.is_available(thread)? {
            commands.push(command);
        }
    }
    commands.sort_by_key(|command| command.name);
    Ok(commands)
}

fn find(thread: &Thread, name: &str) -> JavaResult<Option<&'static Command>> {
    match TABLES.into_iter().flatten().find(|command| command.name == name) {
        Some(command) if command.is_available(thread)? => Ok(Some(command)),
        _ => Ok(None),
    }
}

fn require(thread: &Thread, name: &str) -> JavaResult<&'static Command> {
    find(thread, name)?.ok_or_else(|| thread.throw(&error::ILLEGAL_ARGUMENT, "Unknown diagnostic command"))
}

/// Runs a command on each line of the text, and returns what they print. `stop` ends a script early.
pub fn execute(thread: &Thread, source: Source, script: &str) -> JavaResult<String> {
    let lines = script.trim_start_matches('\u{feff}').lines().map(str::trim);
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    // The bean checks the permission of the first command only.
    if source == Source::Bean && lines.len() > 1 {
        return Err(thread.throw(&error::ILLEGAL_ARGUMENT, "Invalid syntax"));
    }
    let mut output = String::new();
    for line in lines.into_iter().take_while(|&line| line != "stop") {
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let command = require(thread, name)?;
        let arguments = Arguments::parse(command.parameters, rest);
        let arguments = arguments.map_err(|cause| thread.throw(&error::ILLEGAL_ARGUMENT, cause.to_string()))?;
        let call = Call { thread, command, source, arguments };
        output += &thread.scope(|| (command.run)(&call))?;
    }
    Ok(output)
}

fn help(call: &Call) -> JavaResult<String> {
    if let Some(name) = call.arguments.text("command name") {
        let Some(command) = find(call.thread, name)? else {
            return Ok(format!("Help unavailable : '{name}' : No such command\n"));
        };
        return Ok(recorder::manual(call, command)?.unwrap_or_else(|| command.manual()));
    }
    let commands = available(call.thread)?.into_iter();
    if call.arguments.is_on("-all") {
        return Ok(commands.map(|command| format!("{}\n\t{}\n\n", command.name, command.description)).collect());
    }
    let names: String = commands.map(|command| format!("{}\n", command.name)).collect();
    let hint = "For more information about a specific command use 'help <command>'.";
    Ok(format!("The following commands are available:\n{names}\n{hint}\n"))
}
