//! The configuration of `-Xlog`, in the syntax of HotSpot's unified logging:
//! `-Xlog[:SELECTIONS[:OUTPUT[:DECORATORS[:OPTIONS]]]]`.
//!
//! Each output has a level for every tag set, and takes the lines at that level and above. Each option changes one output.

mod decorator;
mod selection;
mod tag_set;

use std::{fmt, io};

pub use decorator::Decorator;
pub use selection::Level;
use selection::Selection;
pub use tag_set::TagSet;

use crate::flags::parse_size;

const DEFAULT_ROTATION: Rotation = Rotation { file_count: 5, file_size: 20 << 20 };
const MOST_FILES: u32 = 1000;

#[derive(Debug, thiserror::Error)]
pub enum LogError {
    #[error("Invalid tag '{0}' in log selection.")]
    Tag(String),
    #[error("Invalid level '{0}' in log selection.")]
    Level(String),
    #[error("Invalid decorator '{0}'.")]
    Decorator(String),
    #[error("Invalid output '{0}': it is stdout, stderr, a file, or the #index of an earlier output.")]
    Output(String),
    #[error("Invalid output option '{0}': a file takes filecount=0..{MOST_FILES} and filesize=BYTES.")]
    OutputOption(String),
    #[error("Missing terminating quote in -Xlog option '{0}'")]
    OpenQuote(String),
    #[error("Error opening log file '{name}': {cause}")]
    File { name: String, cause: io::Error },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Stdout,
    Stderr,
    /// The name may hold `%p`, `%t` and `%hn`.
    File(String),
}

/// A file that has reached `file_size` becomes one of `file_count` archives. Zero for either means never.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rotation {
    pub file_count: u32,
    pub file_size: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogOutput {
    pub target: Target,
    /// In the order in which they are printed.
    pub decorators: Vec<Decorator>,
    pub rotation: Rotation,
    levels: [Level; TagSet::ALL.len()],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogConfig {
    /// Stdout, stderr, then the files.
    pub outputs: Vec<LogOutput>,
}

/// The parts of one option. An empty one has its default.
#[derive(Clone, Copy, Default)]
pub struct LogRequest<'a> {
    pub selections: &'a str,
    pub output: &'a str,
    pub decorators: &'a str,
    pub output_options: &'a str,
}

impl LogOutput {
    fn silent(target: Target) -> LogOutput {
        let levels = [Level::Off; TagSet::ALL.len()];
        LogOutput { target, decorators: Decorator::DEFAULT.into(), rotation: DEFAULT_ROTATION, levels }
    }

    pub fn level(&self, tags: TagSet) -> Level {
        self.levels[tags as usize]
    }
}

impl Default for LogConfig {
    /// Warnings go to stdout, and so does the line that announces a recording at start-up.
    fn default() -> LogConfig {
        let stdout = LogOutput { levels: [Level::Warning; TagSet::ALL.len()], ..LogOutput::silent(Target::Stdout) };
        let mut config = LogConfig { outputs: vec![stdout, LogOutput::silent(Target::Stderr)] };
        config.set_on_stdout(TagSet::JfrStartup, Level::Info);
        config
    }
}

impl LogConfig {
    pub fn disable(&mut self) {
        self.outputs = vec![LogOutput::silent(Target::Stdout), LogOutput::silent(Target::Stderr)];
    }

    pub fn level_on_stdout(&self, tags: TagSet) -> Level {
        self.outputs[0].level(tags)
    }

    pub fn set_on_stdout(&mut self, tags: TagSet, level: Level) {
        self.outputs[0].levels[tags as usize] = level;
    }

    /// The lowest level that any output takes.
    pub fn threshold(&self, tags: TagSet) -> Level {
        self.outputs.iter().map(|output| output.level(tags)).min().unwrap_or(Level::Off)
    }

    /// Applies what follows `-Xlog:`. Returns warnings.
    pub fn apply_option(&mut self, text: &str) -> Result<Vec<String>, LogError> {
        if text == "disable" {
            self.disable();
            return Ok(Vec::new());
        }
        let mut is_quoted = false;
        let is_separator = |next: char| {
            is_quoted ^= next == '"';
            next == ':' && !is_quoted
        };
        let parts: Vec<&str> = text.splitn(4, is_separator).collect();
        if text.matches('"').count() % 2 == 1 {
            return Err(LogError::OpenQuote(text.into()));
        }
        let part = |index: usize| parts.get(index).copied().unwrap_or_default();
        self.apply(&LogRequest { selections: part(0), output: part(1), decorators: part(2), output_options: part(3) })
    }

    /// Changes nothing if the request is wrong. Returns warnings.
    pub fn apply(&mut self, request: &LogRequest) -> Result<Vec<String>, LogError> {
        let selections = if request.selections.is_empty() { "all" } else { request.selections };
        let selections: Vec<Selection> = selections.split(',').map(Selection::parse).collect::<Result<_, _>>()?;
        let target = self.target(request.output)?;
        let index = self.outputs.iter().position(|output| output.target == target);
        let mut output = index.map_or_else(|| LogOutput::silent(target), |index| self.outputs[index].clone());
        output.decorators = Decorator::parse_list(request.decorators)?;
        for option in request.output_options.split(',').filter(|option| !option.is_empty()) {
            output.apply_option(option).ok_or_else(|| LogError::OutputOption(option.into()))?;
        }
        let mut warnings = Vec::new();
        for selection in &selections {
            let selected: Vec<TagSet> = TagSet::ALL.into_iter().filter(|&tags| selection.selects(tags)).collect();
            if selected.is_empty() && selection.level < Level::Warning {
                warnings.push(format!("No tag set matches selection: {selection}. -Xlog:help lists vm-worker's."));
            }
            for tags in selected {
                output.levels[tags as usize] = selection.level;
            }
        }
        match index {
            Some(index) => self.outputs[index] = output,
            None => self.outputs.push(output),
        }
        Ok(warnings)
    }

    fn target(&self, text: &str) -> Result<Target, LogError> {
        let invalid = || LogError::Output(text.into());
        if let Some(index) = text.strip_prefix('#') {
            let output = index.parse().ok().and_then(|index: usize| self.outputs.get(index));
            return Ok(output.ok_or_else(invalid)?.target.clone());
        }
        let name = match text {
            "" | "stdout" => return Ok(Target::Stdout),
            "stderr" => return Ok(Target::Stderr),
            _ if let Some(name) = text.strip_prefix("file=") => name,
            _ if text.contains('=') && !text.starts_with('"') => return Err(invalid()),
            _ => text,
        };
        let name = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name);
        if name.is_empty() { Err(invalid()) } else { Ok(Target::File(name.into())) }
    }
}

impl LogOutput {
    fn apply_option(&mut self, option: &str) -> Option<()> {
        match (&self.target, option.split_once('=')?) {
            (Target::File(_), ("filecount", count)) => {
                self.rotation.file_count = count.parse().ok().filter(|&count| count <= MOST_FILES)?;
            }
            (Target::File(_), ("filesize", size)) => self.rotation.file_size = parse_size(size)? as u64,
            _ => return None,
        }
        Some(())
    }
}

/// As `jcmd VM.log list` shows it.
impl fmt::Display for LogConfig {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "Log output configuration:")?;
        for (index, output) in self.outputs.iter().enumerate() {
            match &output.target {
                Target::Stdout => write!(formatter, " #{index}: stdout")?,
                Target::Stderr => write!(formatter, " #{index}: stderr")?,
                Target::File(name) => write!(formatter, " #{index}: file={name}")?,
            }
            let uses = |level: &&Level| output.levels.iter().filter(|other| other == level).count();
            let commonest = *output.levels.iter().max_by_key(uses).expect("there are tag sets");
            write!(formatter, " all={}", commonest.name())?;
            for tags in TagSet::ALL.into_iter().filter(|&tags| output.level(tags) != commonest) {
                write!(formatter, ",{}={}", tags.name().replace(',', "+"), output.level(tags).name())?;
            }
            let names: Vec<&str> = output.decorators.iter().map(|decorator| decorator.name()).collect();
            write!(formatter, " {}", if names.is_empty() { "none".into() } else { names.join(",") })?;
            if let Target::File(_) = output.target {
                write!(formatter, " filecount={},filesize={}", output.rotation.file_count, output.rotation.file_size)?;
            }
            writeln!(formatter)?;
        }
        Ok(())
    }
}

/// The levels, decorators and tag sets, for `-Xlog:help`.
pub fn choices() -> String {
    let levels = Level::ALL.map(Level::name).join(", ");
    let decorators = Decorator::ALL.map(|it| format!("{} ({})", it.name(), it.abbreviation())).join(", ");
    let tag_sets = TagSet::ALL.map(|tags| format!(" {}: {}\n", tags.name().replace(',', "+"), tags.description()));
    format!("Available log levels: {levels}\nAvailable log decorators: {decorators}\nTag sets:\n{}", tag_sets.concat())
}
