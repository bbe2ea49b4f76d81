//! What a diagnostic command takes, and the parsing of it. The errors have HotSpot's words, which scripts match.
//!
//! Words are separated by spaces, and quotes keep a name or a value whole. A word that names an option sets it, as
//! `key` or `key=value`. Any other is the next positional argument.

use std::fmt;

use vm_runtime::flags::parse_size;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Boolean,
    Integer,
    /// It may end in `k`, `m` or `g`.
    Size,
    Text,
    /// The whole line, for a command that the library parses.
    Line,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Option,
    Optional,
    Mandatory,
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub role: Role,
    pub description: &'static str,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ArgumentError {
    #[error("Unknown argument '{0}' in diagnostic command.")]
    Unknown(String),
    #[error("The argument '{0}' is mandatory.")]
    Missing(&'static str),
    #[error("Duplicates in diagnostic command arguments: '{0}'")]
    Repeated(&'static str),
    #[error("{kind:?} parsing error in command argument '{name}'. Could not parse '{value}'.")]
    Malformed { name: &'static str, kind: Kind, value: String },
    #[error("Format error in diagnostic command arguments: a quote is not closed")]
    OpenQuote,
}

impl Kind {
    pub fn hotspot_name(self) -> &'static str {
        match self {
            Kind::Boolean => "BOOLEAN",
            Kind::Integer => "INT",
            Kind::Size => "MEMORY SIZE",
            Kind::Text => "STRING",
            Kind::Line => "STRING SET",
        }
    }

    fn accepts(self, value: &str) -> bool {
        match self {
            Kind::Boolean => ["", "true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word)),
            Kind::Integer => value.parse::<i64>().is_ok(),
            Kind::Size => parse_size(value).is_some(),
            Kind::Text | Kind::Line => true,
        }
    }
}

impl Parameter {
    pub const fn option(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
        Parameter { name, kind, role: Role::Option, description }
    }

    pub const fn optional(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
        Parameter { name, kind, role: Role::Optional, description }
    }

    pub const fn mandatory(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
        Parameter { name, kind, role: Role::Mandatory, description }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mark = if self.role == Role::Mandatory { "" } else { "[optional] " };
        write!(formatter, "{} : {mark}{} ({})", self.name, self.description, self.kind.hotspot_name())
    }
}

/// The accessors panic on a name that the command does not declare.
pub struct Arguments<'a> {
    parameters: &'a [Parameter],
    /// One for each parameter.
    values: Vec<Option<String>>,
}

impl<'a> Arguments<'a> {
    pub fn parse(parameters: &'a [Parameter], line: &str) -> Result<Arguments<'a>, ArgumentError> {
        if let [Parameter { kind: Kind::Line, .. }] = parameters {
            return Ok(Arguments { parameters, values: vec![Some(line.trim().into())] });
        }
        let mut values = vec![None; parameters.len()];
        let mut positions = (0..parameters.len()).filter(|&index| parameters[index].role != Role::Option);
        for word in split_words(line)? {
            let (key, value) = word.split_once('=').unwrap_or((&word, ""));
            let (index, value) = match parameters.iter().position(|it| it.role == Role::Option && it.name == key) {
                Some(index) => (index, value),
                None => (positions.next().ok_or_else(|| ArgumentError::Unknown(key.into()))?, word.as_str()),
            };
            let Parameter { name, kind, .. } = parameters[index];
            if !kind.accepts(value) {
                return Err(ArgumentError::Malformed { name, kind, value: value.into() });
            }
            if values[index].replace(value.to_owned()).is_some() {
                return Err(ArgumentError::Repeated(name));
            }
        }
        match positions.find(|&index| parameters[index].role == Role::Mandatory) {
            Some(index) => Err(ArgumentError::Missing(parameters[index].name)),
            None => Ok(Arguments { parameters, values }),
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        let index = self.parameters.iter().position(|parameter| parameter.name == name);
        self.values[index.unwrap_or_else(|| panic!("the command has no parameter {name}"))].as_deref()
    }

    /// Empty if it was not given, which a mandatory one always is.
    pub fn text_or_empty(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        self.text(name).map(|value| !value.eq_ignore_ascii_case("false"))
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    /// An integer or a size.
    pub fn number(&self, name: &str) -> Option<i64> {
        let value = self.text(name)?;
        value.parse().ok().or_else(|| parse_size(value))
    }
}

/// A backslash is an ordinary character, unlike in a shell, and so is a quote in the middle of a name or a value.
fn split_words(line: &str) -> Result<Vec<String>, ArgumentError> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() {
        let mut word = String::new();
        loop {
            if let Some(quote) = rest.chars().next().filter(|first| ['"', '\''].contains(first)) {
                let (quoted, after) = rest[1..].split_once(quote).ok_or(ArgumentError::OpenQuote)?;
                word += quoted;
                rest = after;
            }
            let end = rest.find(|next: char| next == '=' || next.is_whitespace()).unwrap_or(rest.len());
            word += &rest[..end];
            rest = &rest[end..];
            let Some(value) = rest.strip_prefix('=') else { break };
            word.push('=');
            rest = value;
        }
        words.push(word);
        rest = rest.trim_start();
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARAMETERS: &[Parameter] = &[
        Parameter::mandatory("file", Kind::Text, ""),
        Parameter::option("-all", Kind::Boolean, ""),
        Parameter::option("size", Kind::Size, ""),
        Parameter::option("what", Kind::Text, ""),
    ];

    #[test]
    fn quotes_keep_a_value_whole() {
        let arguments = Arguments::parse(PARAMETERS, r#" -all  "my file=1" size=2k what='gc=info, x' "#).unwrap();
        assert_eq!((arguments.text("file"), arguments.text("what")), (Some("my file=1"), Some("gc=info, x")));
        assert_eq!((arguments.is_on("-all"), arguments.number("size")), (true, Some(2048)));
        let arguments = Arguments::parse(PARAMETERS, r"it's\here -all=FALSE").unwrap();
        assert_eq!((arguments.text("file"), arguments.is_on("-all")), (Some(r"it's\here"), false));
    }

    #[test]
    fn each_mistake_is_named() {
        let refusal = |line| Arguments::parse(PARAMETERS, line).err().unwrap();
        assert_eq!(refusal("-all"), ArgumentError::Missing("file"));
        assert_eq!(refusal("a b=1"), ArgumentError::Unknown("b".into()));
        assert_eq!(refusal("a -all -all"), ArgumentError::Repeated("-all"));
        assert_eq!(refusal("a size=x"), ArgumentError::Malformed { name: "size", kind: Kind::Size, value: "x".into() });
        assert_eq!(refusal("'a"), ArgumentError::OpenQuote);
    }
}
