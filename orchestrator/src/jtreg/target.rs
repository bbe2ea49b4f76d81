//! What a `PATH` names inside a suite: a folder, a file, `File.java#id`, `File.java?method` or `SUITE:group`.

use std::fmt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::comments::Syntax;
use super::error::SuiteError;
use super::groups::Group;
use super::suite::{Suite, is_root};
use crate::error::{Error, Result};
use crate::files::is_searched;
use crate::process::text;

pub struct Target {
    pub root: PathBuf,
    path: PathBuf,
    /// Empty, `#id` or `:group`.
    suffix: String,
    /// Empty, or `?method`.
    query: String,
}

/// `path` made absolute, with any `#id`, `?method` or `:group` kept.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    let (path, suffix, query) = split(path)?;
    let mut whole = path.into_os_string();
    whole.push(suffix + &query);
    Ok(whole.into())
}

/// A query may hold `#` and `:`, so it is taken off first. A path that exists has neither part, whatever its name.
fn split(path: &Path) -> Result<(PathBuf, String, String)> {
    let absolute = |base: &Path| base.canonicalize().map_err(|error| Error::unreadable(path, error));
    if path.exists() {
        return Ok((absolute(path)?, String::new(), String::new()));
    }
    let typed = text(path);
    let (typed, query) = typed.split_at(typed.find('?').unwrap_or(typed.len()));
    let (base, suffix) = match typed.rfind([':', '#']).filter(|_| !Path::new(typed).exists()) {
        Some(0) => (".", typed),
        Some(at) => typed.split_at(at),
        None => (typed, ""),
    };
    Ok((absolute(Path::new(base))?, suffix.to_owned(), query.to_owned()))
}

impl Target {
    /// None if `typed` is not under a `TEST.ROOT`.
    pub fn parse(typed: &Path) -> Result<Option<Target>> {
        let (path, suffix, query) = split(typed)?;
        let Some(root) = path.ancestors().find(|folder| is_root(folder)) else { return Ok(None) };
        if path.to_str().is_none_or(|path| path.contains(':')) {
            return Err(SuiteError::NotOnClassPath(path).into());
        }
        if !query.is_empty() && (query == "?" || !path.is_file()) {
            return Err(SuiteError::MisplacedQuery(typed.to_owned()).into());
        }
        Ok(Some(Target { root: root.to_owned(), path, suffix, query }))
    }

    pub fn query(&self) -> Option<&str> {
        self.query.strip_prefix('?')
    }

    /// The files that may hold its tests, in the order of their names.
    pub fn files(&self, suite: &Suite) -> Result<Vec<PathBuf>> {
        let Some(name) = self.suffix.strip_prefix(':') else { return files_under(&self.path) };
        let group = Group::read(suite, name)?;
        let mut files = Vec::new();
        for start in group.starts() {
            files.extend(files_under(start)?.into_iter().filter(|file| group.contains(file) && self.covers(file)));
        }
        files.sort();
        files.dedup();
        Ok(files)
    }

    pub fn admits(&self, id: &str) -> bool {
        !self.suffix.starts_with('#') || id.ends_with(&self.suffix)
    }

    pub fn covers(&self, file: &Path) -> bool {
        file.starts_with(&self.path)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.path.display(), self.suffix, self.query)
    }
}

/// Hidden folders, run folders and suites within the suite are passed over.
fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    let is_inner_suite = |entry: &DirEntry| entry.depth() > 0 && entry.file_type().is_dir() && is_root(entry.path());
    let is_own = |entry: &DirEntry| is_searched(entry) && !is_inner_suite(entry);
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_own) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && Syntax::of(entry.path()).is_some() => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            // A link that loops or dangles hides no test.
            Err(error) if error.path().is_some_and(Path::is_symlink) => {}
            Err(error) => return Err(Error::unreadable(path, error)),
        }
    }
    Ok(files)
}
