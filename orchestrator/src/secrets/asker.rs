//! Gets back the secrets that a recorded run does not hold.

use std::collections::HashMap;
use std::io::IsTerminal;

use super::{Holder, PLACEHOLDER};
use crate::error::{Error, IoContext, Result};

pub struct Asker {
    /// By name.
    answers: HashMap<String, String>,
}

impl Asker {
    /// `flags` are those that the user has given this time.
    pub fn new(flags: &[String]) -> Asker {
        Asker { answers: flags.to_vec().secrets().into_iter().filter(|(_, value)| value != PLACEHOLDER).collect() }
    }

    /// Puts a value in the place of each placeholder: from the flags, the environment or the terminal.
    pub fn restore(&mut self, holder: &mut (impl Holder + Clone)) -> Result<()> {
        for (name, value) in holder.secrets() {
            if value == PLACEHOLDER && !self.answers.contains_key(&name) {
                self.answers.insert(name.clone(), ask(&name)?);
            }
        }
        holder.visit_secrets(&mut |name, value| {
            if value == PLACEHOLDER { self.answers.get(name).cloned() } else { None }
        });
        Ok(())
    }
}

/// A secret of an earlier run that nobody can be asked for.
#[derive(Debug, thiserror::Error)]
#[error(
    "the run does not record the secret `{name}`; to give it again, set the variable {variable}{}",
    if name == variable { String::new() } else { format!(", or pass --vm-flag -D{name}=VALUE") }
)]
struct MissingSecret {
    name: String,
    variable: String,
}

fn ask(name: &str) -> Result<String> {
    let variable = name.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_");
    if let Ok(value) = std::env::var(name).or_else(|_| std::env::var(&variable)) {
        return Ok(value);
    }
    let terminal = console::Term::stderr();
    if !(std::io::stdin().is_terminal() && terminal.is_term()) {
        return Err(Error::usage(MissingSecret { name: name.to_owned(), variable }));
    }
    let prompt = format!("The run does not record the secret `{name}`. Its value: ");
    terminal.write_str(&prompt).and_then(|()| terminal.read_secure_line()).cannot_do("ask for a secret")
}
