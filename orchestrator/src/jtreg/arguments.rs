//! The words of an action tag: its `/options`, and where the VM's flags end.

use super::TagError;
use super::properties;
use crate::catalog::jtreg::Layout;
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

    pub fn allow_only(&self, action: &str, allowed: &[&str]) -> Result<(), TagError> {
        self.0.iter().find(|(name, _)| !allowed.contains(name)).map_or(Ok(()), |(name, _)| {
            let advice = did_you_mean(name, allowed.iter().copied());
            Err(TagError::UnknownOption { action: action.to_owned(), name: name.to_string(), advice })
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(given, _)| *given == name)
    }

    pub fn value(&self, name: &str) -> Result<Option<&'a str>, TagError> {
        match self.0.iter().rfind(|(given, _)| *given == name) {
            Some((_, "")) => Err(TagError::OptionWithoutValue(name.to_owned())),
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

/// Of the VM's flags, those that a driver gets: system properties, and what decides which classes it can load.
pub fn for_driver(flags: &[String]) -> Vec<String> {
    const KEPT: [&str; 6] =
        ["-D", "--enable-preview", "--module-path", "--add-modules", "--add-exports", "--add-opens"];
    let (mut kept, mut flags) = (Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        let value = if TAKE_A_VALUE.contains(&flag.as_str()) { flags.next() } else { None };
        if KEPT.iter().any(|start| flag.starts_with(start)) {
            kept.extend([flag].into_iter().chain(value).cloned());
        }
    }
    kept
}

/// Joins the words of a shell action between single quotes, and drops the quotes. One that is not closed stays.
pub fn unquoted(words: &[String]) -> Vec<String> {
    let (mut arguments, mut pending) = (Vec::new(), Vec::new());
    for word in words {
        pending.push(word.as_str());
        let joined = pending.join(" ");
        if joined.matches('\'').count() % 2 == 0 {
            arguments.push(joined.replace('\'', ""));
            pending.clear();
        }
    }
    if !pending.is_empty() {
        arguments.push(pending.join(" "));
    }
    arguments
}

/// A word as a step holds it. The main class is put in now, since it decides what is built, and the other `test.*`
/// names at launch. The rest are those of `@requires`, which the plan checks and replaces.
pub fn with_variables(word: &str, layout: &Layout) -> Result<String, TagError> {
    let word = &with_other_braces_escaped(word);
    let is_unset = |name: &str| match name {
        "test.main.class" => layout.main_class.is_none(),
        "test.nativepath" => layout.native_path.is_none(),
        "test.thread.factory" => layout.thread_factory.is_none(),
        _ => false,
    };
    for name in variables::names(word).filter(|name| name.starts_with("test.")) {
        if properties().all(|known| known != name) {
            return Err(TagError::NoValue { name: name.to_owned(), advice: did_you_mean(name, properties()) });
        } else if is_unset(name) {
            return Err(TagError::NoValue { name: name.to_owned(), advice: String::new() });
        }
    }
    Ok(variables::substitute(word, |name| layout.main_class.as_deref().filter(|_| name == "test.main.class")))
}

/// What is no name between the braces is not jtreg's: `${/}` is for the JDK to expand.
fn with_other_braces_escaped(word: &str) -> String {
    let is_name = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
    let mut pieces = word.split("${");
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_variable = piece.split_once('}').is_some_and(|(name, _)| is_name(name));
        escaped += if is_variable { "${" } else { "$${" };
        escaped += piece;
    }
    escaped
}
