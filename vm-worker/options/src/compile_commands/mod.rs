//! `-XX:CompileCommand` and its kin: what to compile, inline and print, method by method.
//!
//! A malformed command is reported and skipped, as on HotSpot 17, since existing tests carry such commands.

mod pattern;

use crate::flags::{self, Value};
pub use pattern::MethodPattern;
use pattern::SEPARATORS;

/// The commands that HotSpot knows, by the type of their value. Only those that `for_method` and `intrinsic_lists`
/// name have an effect.
const COMMANDS: [(&str, &str); 5] = [
    (
        "bool",
        "exclude compileonly inline dontinline print log blackhole break BreakAtExecute BreakAtCompile PrintAssembly \
         PrintInlining PrintIntrinsics PrintNMethods PrintOptoAssembly PrintDebugInfo PrintRelocations \
         PrintDependencies BackgroundCompilation ReplayInline DumpReplay DumpInline NoRTMLockEliding \
         UseRTMLockEliding BlockLayoutByFrequency TraceOptoPipelining TraceOptoOutput TraceSpilling PrintIdeal \
         Vectorize CloneMapDebug IncrementalInlineForceCleanup",
    ),
    ("intx", "RepeatCompilation IGVPrintLevel MaxNodeLimit"),
    ("uintx", "VectorizeDebug"),
    ("double", "CompileThresholdScaling"),
    ("ccstrlist", "ControlIntrinsic DisableIntrinsic"),
];

const USAGE: &str = "Usage: -XX:CompileCommand=COMMAND,PATTERN[,VALUE], with a pattern like a/b/C.m(I)V or a.b.C::m*\n\
                     Commands: exclude, compileonly, inline, dontinline, print, blackhole; quiet takes no pattern";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Directives {
    /// By `exclude`, or by matching no `compileonly`.
    pub excluded: bool,
    /// Whether calls to the method must be inlined, or must not.
    pub inline: Option<bool>,
    pub print: bool,
    /// Calls to the method are to keep their arguments alive, and do nothing else.
    pub blackhole: bool,
}

#[derive(Clone, Debug)]
struct Rule {
    command: &'static str,
    pattern: MethodPattern,
    value: Value,
}

#[derive(Clone, Debug, Default)]
pub struct CompileCommands {
    rules: Vec<Rule>,
    echo: Vec<String>,
    is_quiet: bool,
    /// A `blackhole` command was skipped, since experimental options are locked.
    pub(crate) has_locked_blackhole: bool,
}

impl CompileCommands {
    /// Of the matching rules of one command the last decides. `dontinline` and `exclude` win over `inline`.
    pub fn for_method(&self, class_internal_name: &str, name: &str, descriptor: &str) -> Directives {
        let rules = |command: &'static str| self.rules.iter().filter(move |rule| rule.command == command);
        let holds = |command| {
            let rule = rules(command).rfind(|rule| rule.pattern.matches(class_internal_name, name, descriptor));
            rule.is_some_and(|rule| rule.value == Value::Bool(true))
        };
        Directives {
            excluded: holds("exclude") || rules("compileonly").next().is_some() && !holds("compileonly"),
            inline: if holds("dontinline") || holds("exclude") { Some(false) } else { holds("inline").then_some(true) },
            print: holds("print"),
            blackhole: holds("blackhole"),
        }
    }

    /// The values of `ControlIntrinsic` and `DisableIntrinsic` for compilations of a method, where a command sets them.
    pub fn intrinsic_lists(&self, class_internal_name: &str, name: &str, descriptor: &str) -> [Option<&str>; 2] {
        ["ControlIntrinsic", "DisableIntrinsic"].map(|command| {
            let applies =
                |rule: &&Rule| rule.command == command && rule.pattern.matches(class_internal_name, name, descriptor);
            match &self.rules.iter().rfind(applies)?.value {
                Value::Text(list) => Some(list.trim_matches('\'')),
                _ => None,
            }
        })
    }

    /// The lines for stdout: each command up to a `quiet`, and every error.
    pub fn echo(&self) -> &[String] {
        &self.echo
    }

    /// Takes a command from each line. `#` starts a comment line.
    pub fn add_lines(&mut self, lines: &str) {
        for line in lines.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            self.add_line(line).unwrap_or_else(|error| self.report(line, &error));
        }
    }

    pub(crate) fn add_compile_only(&mut self, list: &str) {
        for entry in list.split([',', ' ', '\n']).filter(|entry| !entry.is_empty()) {
            let added = MethodPattern::parse_abbreviated(entry).and_then(|it| self.add("compileonly", &it, None));
            added.unwrap_or_else(|error| self.report(entry, &error));
        }
    }

    fn report(&mut self, line: &str, error: &str) {
        let heading = "CompileCommand: An error occurred during parsing";
        self.echo.extend([heading.into(), format!("Error: {error}"), format!("Line: '{line}'"), USAGE.into()]);
    }

    fn add_line(&mut self, line: &str) -> Result<(), String> {
        let (command, rest) = line.split_once(SEPARATORS).unwrap_or((line, ""));
        match command.to_ascii_lowercase().as_str() {
            "quiet" => self.is_quiet = true,
            "help" => self.echo.push(USAGE.into()),
            "option" => return self.add_options(rest),
            _ => {
                look_up(command)?;
                let (pattern, value) = MethodPattern::parse(rest)?;
                self.add(command, &pattern, Some(value.trim_matches(SEPARATORS)).filter(|value| !value.is_empty()))?;
            }
        }
        Ok(())
    }

    /// The older form: a pattern, then any number of `command` or `type,command,value`.
    fn add_options(&mut self, text: &str) -> Result<(), String> {
        let (pattern, rest) = MethodPattern::parse(text)?;
        let mut words = rest.split(SEPARATORS).filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            if word == "ccstr" || COMMANDS.iter().any(|(declared, _)| *declared == word) {
                self.add(words.next().unwrap_or_default(), &pattern, words.next())?;
            } else {
                self.add(word, &pattern, None)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, command: &str, pattern: &MethodPattern, value: Option<&str>) -> Result<(), String> {
        let (declared, command) = look_up(command)?;
        let value = match declared {
            "bool" => value.unwrap_or("true").to_ascii_lowercase().parse().ok().map(Value::Bool),
            "double" => value.and_then(|value| value.parse().ok()).map(Value::Double),
            "ccstrlist" => value.map(|value| Value::Text(format!("'{value}'"))),
            _ => value.and_then(|value| value.parse().ok()).map(Value::Integer),
        };
        let value = value.ok_or_else(|| format!("Value cannot be read for option '{command}' of type '{declared}'"))?;
        if command == "blackhole" && !flags::UNLOCK_EXPERIMENTAL_VM_OPTIONS.get() {
            self.has_locked_blackhole = true;
            return Ok(());
        }
        if !self.is_quiet {
            self.echo.push(format!("CompileCommand: {command} {pattern} {declared} {command} = {value}"));
        }
        self.rules.push(Rule { command, pattern: pattern.clone(), value });
        Ok(())
    }
}

/// A command's type and proper spelling.
fn look_up(command: &str) -> Result<(&'static str, &'static str), String> {
    let mut known = COMMANDS.iter().flat_map(|&(declared, names)| names.split(' ').map(move |name| (declared, name)));
    known.find(|(_, name)| name.eq_ignore_ascii_case(command)).ok_or_else(|| format!("Unrecognized option '{command}'"))
}
