//! What a diagnostic command is declared with, and what it is given when it runs.

use vm_runtime::library::{KnownClass, KnownMethod, error};
use vm_runtime::{JavaResult, Loader, Thread, Thrown, Value};

use super::arguments::{Arguments, Parameter, Role};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Attach,
    Bean,
}

/// One use of a command.
pub(super) struct Call<'a> {
    pub thread: &'a Thread,
    pub command: &'a Command,
    pub source: Source,
    pub arguments: Arguments<'a>,
}

/// How much a command disturbs the program.
#[derive(Clone, Copy, Debug)]
pub(super) enum Impact {
    Low,
    Medium,
    High,
}

pub(super) struct Command {
    pub name: &'static str,
    pub description: &'static str,
    pub run: fn(&Call) -> JavaResult<String>,
    pub parameters: &'static [Parameter],
    pub impact: Impact,
    /// Under a security manager the bean then demands the permission `control`, and not `monitor`.
    pub changes_state: bool,
    /// The class of the library that does the work. Without it there is no such command.
    pub class: Option<&'static KnownClass>,
}

impl Command {
    pub const fn new(name: &'static str, description: &'static str, run: fn(&Call) -> JavaResult<String>) -> Command {
        Command { name, description, run, parameters: &[], impact: Impact::Low, changes_state: false, class: None }
    }

    pub const fn taking(self, parameters: &'static [Parameter]) -> Command {
        Command { parameters, ..self }
    }

    pub const fn with_impact(self, impact: Impact) -> Command {
        Command { impact, ..self }
    }

    pub const fn changing_state(self) -> Command {
        Command { changes_state: true, ..self }
    }

    pub const fn needing(self, class: &'static KnownClass) -> Command {
        Command { class: Some(class), ..self }
    }

    pub fn is_available(&self, thread: &Thread) -> JavaResult<bool> {
        match self.class {
            // Not `is_present`, since loading may fail in a full heap.
            Some(class) => Ok(Loader::boot().load(thread, class.name)?.is_some()),
            None => Ok(true),
        }
    }

    /// In the layout of HotSpot's `help COMMAND`.
    pub fn manual(&self) -> String {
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
    pub fn refuse(&self, cause: impl std::fmt::Display) -> Thrown {
        self.thread.throw(&error::ILLEGAL_ARGUMENT, cause.to_string())
    }
}

/// Calls a method of the library that returns its text as bytes.
pub fn text_from(thread: &Thread, method: &KnownMethod, arguments: &[Value]) -> JavaResult<String> {
    let bytes = thread.non_null(method.call(thread, arguments)?.reference())?;
    Ok(String::from_utf8_lossy(&bytes.to_vec()).into_owned())
}
