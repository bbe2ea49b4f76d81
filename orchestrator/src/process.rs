//! How programs are started: command lines, the environment, and the runtime that waits for them.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::error::{IoContext, Result};

/// These would add flags or classes, or change the encoding, in ways that no record of the run shows.
pub const UNSET_VARIABLES: [&str; 6] =
    ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH", "LC_ALL", "LC_CTYPE"];

#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// What is added to the runner's environment.
    pub env: IndexMap<String, String>,
}

impl CommandLine {
    /// As it would be typed into `sh`.
    pub fn to_shell(&self) -> String {
        let assignments = self.env.iter().map(|(name, value)| format!("{name}={value}"));
        let env = (!self.env.is_empty()).then(|| "env".to_owned()).into_iter().chain(assignments);
        let words = env.chain([self.program.to_string_lossy().into_owned()]).chain(self.args.iter().cloned());
        words.map(|word| shell_word(&word)).collect::<Vec<_>>().join(" ")
    }
}

/// Quoted where `sh` needs it. NUL, which no command line can hold, is kept as it is.
pub fn shell_word(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).map_or_else(|_| word.to_owned(), Into::into)
}

/// Makes a shell command work from any folder, if it begins with the path of a file from `folder`.
pub fn anchor_command(line: &str, folder: &Path) -> String {
    let (program, rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
    match std::path::absolute(folder.join(program)) {
        Ok(file) if program.contains('/') && file.is_file() => shell_word(&text(file)) + rest,
        _ => line.to_owned(),
    }
}

/// A path as a word of a command line.
pub fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().into_owned()
}

pub fn search_path(entries: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    entries.into_iter().map(text).collect::<Vec<_>>().join(":")
}

/// Starts a VM for the runner's own ends, which ends with its handle. Without a UTF-8 locale it could not open a path
/// that is not ASCII.
pub fn helper_vm(launcher: &Path) -> tokio::process::Command {
    let mut command = tokio::process::Command::new(launcher);
    for name in UNSET_VARIABLES {
        command.env_remove(name);
    }
    command.env("LANG", "C.UTF-8").kill_on_drop(true);
    command
}

pub fn host_name() -> Result<String> {
    Ok(nix::unistd::gethostname().cannot_do("read the host's name")?.to_string_lossy().into_owned())
}

/// One thread is enough: the runner only waits, and the slots do the work.
pub fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().cannot_do("start the runner")
}
