//! The diagnostic commands, which `jcmd` and the DiagnosticCommand bean share.
//!
//! Each is declared once, in its module's `COMMANDS`. Parsing, `help` and the bean's descriptions all come from that.

pub mod agents;
mod arguments;
pub mod bean;
mod classes;
pub mod compiler;
mod memory;
mod recorder;
pub mod threads;
mod vm;

pub use vm::{FlagError, set_flag};
use vm_runtime::library::{KnownClass, KnownMethod, error};
use vm_runtime::{JavaResult, Loader, Thread, Thrown, Value};

use self::arguments::{Arguments, Kind, Parameter, Role};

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

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Attach,
    Bean,
}

/// One use of a command.
struct Call<'a> {
    thread: &'a Thread,
    source: Source,
    arguments: Arguments<'a>,
}

/// How much a command disturbs the program.
#[derive(Clone, Copy, Debug)]
enum Impact {
    Low,
    Medium,
    High,
}

struct Command {
    name: &'static str,
    description: &'static str,
    run: fn(&Call) -> JavaResult<String>,
    parameters: &'static [Parameter],
    impact: Impact,
    /// Under a security manager the bean then demands the permission `control`, and not `monitor`.
    changes_state: bool,
    /// The class of the library that does the work. Without it there is no such command.
    class: Option<&'static KnownClass>,
}

impl Command {
    const fn new(name: &'static str, description: &'static str, run: fn(&Call) -> JavaResult<String>) -> Command {
        Command { name, description, run, parameters: &[], impact: Impact::Low, changes_state: false, class: None }
    }

    const fn taking(self, parameters: &'static [Parameter]) -> Command {
        Command { parameters, ..self }
    }

    const fn with_impact(self, impact: Impact) -> Command {
        Command { impact, ..self }
    }

    const fn changing_state(self) -> Command {
        Command { changes_state: true, ..self }
    }

    const fn needing(self, class: &'static KnownClass) -> Command {
        Command { class: Some(class), ..self }
    }

    fn is_available(&self, thread: &Thread) -> JavaResult<bool> {
        match self.class {
            // Not `is_present`, since loading may fail in a full heap.
            Some(class) => Ok(Loader::boot().load(thread, class.name)?.is_some()),
            None => Ok(true),
        }
    }

    /// In the layout of HotSpot's `help COMMAND`.
    fn manual(&self) -> String {
        let Command { name, description, impact, .. } = self;
        let (options, positional): (Vec<_>, Vec<_>) = self.parameters.iter().partition(|it| it.role == Role::Option);
        let mut text = format!("{name}\n{description}\n\nImpact: {impact:?}\n\nSyntax : {name}");
        if !options.is_empty() {
            text += " [options]";
        }
        for parameter in &positional {
            let (open, close) = if parameter.role == Role::Mandatory { ("", "") } else { ("[", "]") };
            text += &format!(" {open}<{}>{close}", parameter.name);
        }
        text += "\n";
        for (heading, parameters) in
            [("Arguments:", positional), ("Options: (each is <key> or <key>=<value>)", options)]
        {
            if !parameters.is_empty() {
                text += &format!("\n{heading}\n");
                text.extend(parameters.iter().map(|parameter| format!("\t{parameter}\n")));
            }
        }
        text
    }
}

impl Call<'_> {
    fn refuse(&self, cause: impl std::fmt::Display) -> Thrown {
        self.thread.throw(&error::ILLEGAL_ARGUMENT, cause.to_string())
    }
}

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
        output += &thread.scope(|| (command.run)(&Call { thread, source, arguments }))?;
    }
    Ok(output)
}

/// Calls a method of the library that returns its text as bytes.
pub fn text_from(thread: &Thread, method: &KnownMethod, arguments: &[Value]) -> JavaResult<String> {
    let bytes = thread.non_null(method.call(thread, arguments)?.reference())?;
    Ok(String::from_utf8_lossy(&bytes.to_vec()).into_owned())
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
