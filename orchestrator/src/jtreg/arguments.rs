//! The words of an action tag: its `/options`, and where the VM's flags end.

use super::properties;
use crate::catalog::variables;
use crate::error::did_you_mean;

/// The launcher's options whose value is the next word.
const TAKE_A_VALUE: [&str; 13] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--limit-modules",
    "--add-exports",
    "--add-opens",
    "--add-reads",
    "--patch-module",
    "--enable-native-access",
];

/// `/othervm/timeout=60`, as names with values that may be empty.
pub struct Switches<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Switches<'a> {
    /// Splits `main/othervm/timeout=60` into the action's name and its options.
    pub fn parse(word: &'a str) -> (&'a str, Switches<'a>) {
        let mut parts = word.split('/');
        let name = parts.next().unwrap_or_default();
        (name, Switches(parts.map(|part| part.split_once('=').unwrap_or((part, ""))).collect()))
    }

    pub fn allow_only(&self, action: &str, allowed: &[&str]) -> Result<(), String> {
        self.0.iter().find(|(name, _)| !allowed.contains(name)).map_or(Ok(()), |(name, _)| {
            Err(format!("`{action}` has no option `/{name}`{}", did_you_mean(name, allowed.iter().copied())))
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(given, _)| *given == name)
    }

    pub fn value(&self, name: &str) -> Result<Option<&'a str>, String> {
        match self.0.iter().rfind(|(given, _)| *given == name) {
            Some((_, "")) => Err(format!("`/{name}` needs a value")),
            given => Ok(given.map(|(_, value)| *value)),
        }
    }
}

/// The flags, and the rest from the class on.
pub fn split_flags(words: &[String]) -> (&[String], &[String]) {
    let mut count = 0;
    while let Some(flag) = words.get(count).filter(|word| word.starts_with('-')) {
        count += if TAKE_A_VALUE.contains(&flag.as_str()) { 2 } else { 1 };
    }
    words.split_at(count.min(words.len()))
}

/// A word as a step holds it. Names other than `test.*` are those of `@requires`, which the plan checks and replaces.
pub fn with_variables(word: &str, expands: bool) -> Result<String, String> {
    if !expands {
        return Ok(variables::escape(word));
    }
    match variables::names(word).find(|name| name.starts_with("test.") && properties().all(|known| known != *name)) {
        Some(name) => Err(format!("`${{{name}}}` has no value{}", did_you_mean(name, properties()))),
        None => Ok(word.to_owned()),
    }
}
