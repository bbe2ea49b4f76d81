//! The places where a secret can be given: flags, arguments, variables and shell lines.

use indexmap::IndexMap;

use super::PLACEHOLDER;
use super::names::{self, Found};
use crate::catalog::{Action, Step, Test};
use crate::process::CommandLine;

/// Gets a secret's name and value, and may return another value to put there.
pub type Visitor<'a> = dyn FnMut(&str, &str) -> Option<String> + 'a;

pub trait Holder {
    fn visit_secrets(&mut self, visitor: &mut Visitor);

    fn conceal(&mut self) {
        self.visit_secrets(&mut |_, _| Some(PLACEHOLDER.to_owned()));
    }

    fn concealed(&self) -> Self
    where
        Self: Clone,
    {
        let mut copy = self.clone();
        copy.conceal();
        copy
    }

    /// Names with their values.
    fn secrets(&self) -> Vec<(String, String)>
    where
        Self: Clone,
    {
        let mut found = Vec::new();
        self.clone().visit_secrets(&mut |name, value| {
            found.push((name.to_owned(), value.to_owned()));
            None
        });
        found
    }
}

/// For a message that quotes flags or a shell's line.
pub fn concealed_line(line: &str) -> String {
    let mut line = line.to_owned();
    visit_line(&mut line, &mut |_, _| Some(PLACEHOLDER.to_owned()));
    line
}

fn visit(text: &mut String, Found { name, value }: Found, visitor: &mut Visitor) {
    if let Some(replacement) = visitor(&name, &text[value.clone()]) {
        text.replace_range(value, &replacement);
    }
}

fn visit_line(line: &mut String, visitor: &mut Visitor) {
    // From the end, so that a replacement moves none of those to come.
    for found in names::in_line(line).into_iter().rev() {
        visit(line, found, visitor);
    }
}

/// The words of a command line. A value follows `=`, or is the word after its option.
impl Holder for Vec<String> {
    fn visit_secrets(&mut self, visitor: &mut Visitor) {
        let mut option = String::new();
        for word in self {
            if option == "-c" {
                visit_line(word, visitor);
            } else if !word.starts_with('-') && names::is_secret(names::without_dashes(&option), word) {
                let found = Found { name: names::without_dashes(&option).to_owned(), value: 0..word.len() };
                visit(word, found, visitor);
            } else if let Some(found) = names::in_word(word) {
                visit(word, found, visitor);
            }
            option.clear();
            if word.starts_with('-') && !word.starts_with("-D") && !word.starts_with("-X") && !word.contains('=') {
                option.push_str(word);
            }
        }
    }
}

/// An environment. A variable with a plain name may still hold options, as `JAVA_TOOL_OPTIONS` does.
impl Holder for IndexMap<String, String> {
    fn visit_secrets(&mut self, visitor: &mut Visitor) {
        for (name, value) in self {
            if names::is_secret(name, value) {
                let found = Found { name: name.clone(), value: 0..value.len() };
                visit(value, found, visitor);
            } else {
                visit_line(value, visitor);
            }
        }
    }
}

/// A line for a shell.
impl Holder for String {
    fn visit_secrets(&mut self, visitor: &mut Visitor) {
        visit_line(self, visitor);
    }
}

impl Holder for CommandLine {
    fn visit_secrets(&mut self, visitor: &mut Visitor) {
        self.args.visit_secrets(visitor);
        self.env.visit_secrets(visitor);
    }
}

impl Holder for Step {
    fn visit_secrets(&mut self, visitor: &mut Visitor) {
        self.flags.visit_secrets(visitor);
        self.args.visit_secrets(visitor);
        self.env.visit_secrets(visitor);
        if let Action::Shell(line) = &mut self.action {
            visit_line(line, visitor);
        }
    }
}

impl Holder for Test {
    fn visit_secrets(&mut self, visitor: &mut Visitor) {
        self.classes.options.visit_secrets(visitor);
        for step in &mut self.steps {
            step.visit_secrets(visitor);
        }
    }
}
