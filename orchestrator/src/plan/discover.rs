//! Finds the catalog files, jtreg suites and annotated sources under the paths that the user gave, and names the files.
//!
//! A file's name depends on where the file is, not on how the path to it was typed.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::PROJECT_FILE;
use super::PlanError;
use crate::annotated::{Framework, SourceFile};
use crate::catalog::CatalogFile;
use crate::catalog::yaml::document::File;
use crate::error::{Error, Result};
use crate::files::is_searched;
use crate::jtreg::{self, Target};

/// An empty file that makes its folder the root from which catalogs are named.
const ROOT_MARKER: &str = ".stressctl-root";

pub struct Found {
    pub catalogs: Vec<CatalogFile>,
    pub suites: Vec<Target>,
    /// The Java files outside suites that may have JMH's or jcstress's annotations.
    pub sources: Vec<SourceFile>,
}

/// A YAML file inside a suite is some test's data, unless it is named by itself.
pub fn find(paths: &[PathBuf]) -> Result<Found> {
    let (mut found, mut targets, mut sources) = (BTreeMap::new(), Vec::new(), BTreeMap::new());
    for path in paths {
        if let Some(target) = Target::parse(path)?
            && !is_yaml(path)
        {
            targets.push(target);
            continue;
        }
        let mut files = files_under(path)?;
        // One source may inherit from another, so it takes only one with annotations for all to be looked at.
        if path.is_dir() && !files.iter().any(|file| is_java(file) && Framework::is_named_in(file)) {
            files.retain(|file| !is_java(file));
        }
        if files.is_empty() {
            return Err(PlanError::NothingFound(path.clone()).into());
        }
        for shown in files {
            if shown.is_dir() {
                targets.extend(Target::parse(&shown)?);
                continue;
            }
            let absolute = shown.canonicalize().map_err(|error| Error::unreadable(&shown, error))?;
            if absolute.to_str().is_none() {
                return Err(PlanError::NotUtf8(absolute).into());
            }
            if is_java(&shown) {
                *sources.entry(absolute).or_default() |= shown == *path;
            } else {
                found.entry(absolute).or_insert(shown);
            }
        }
    }
    let names = distinct_names(found.keys());
    let files = found.into_iter().zip(names).map(|((absolute, shown), name)| CatalogFile { shown, absolute, name });
    let sources = sources.into_iter().map(|(absolute, is_named)| SourceFile { absolute, is_named });
    Ok(Found { catalogs: files.collect(), suites: targets, sources: sources.collect() })
}

/// The catalogs, the Java files, and the root folders of suites.
fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.metadata().map_err(|error| Error::unreadable(path, error))?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    let mut entries = WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_searched);
    while let Some(entry) = entries.next() {
        match entry {
            Ok(entry) if entry.file_type().is_dir() && jtreg::is_root(entry.path()) => {
                entries.skip_current_dir();
                files.push(entry.into_path());
            }
            Ok(entry) if entry.file_type().is_file() && (is_catalog(entry.path()) || is_java(entry.path())) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            // A link that loops or dangles hides no catalog, unless it is named like one.
            Err(error) if error.path().is_some_and(|link| link.is_symlink() && !is_yaml(link)) => {}
            Err(error) => return Err(Error::unreadable(path, error)),
        }
    }
    Ok(files)
}

fn is_java(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "java") && !path.is_dir()
}

/// A project file or a matrix may lie among the catalogs. A file that cannot be read counts as a catalog, so that its
/// mistake is shown.
fn is_catalog(path: &Path) -> bool {
    let has_key = |file: &File, key| file.documents.iter().any(|it| it.entries().is_ok_and(|it| it.contains_key(key)));
    let is_matrix = || {
        // Most files need not be parsed twice.
        std::fs::read(path).is_ok_and(|text| memchr::memmem::find(&text, b"axes").is_some() || text.contains(&0))
            && File::read(path).is_ok_and(|file| has_key(&file, "axes") && !has_key(&file, "tests"))
    };
    is_yaml(path) && !path.ends_with(PROJECT_FILE) && !is_matrix()
}

fn is_yaml(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml"))
}

/// Files that would share a name take more of their folders into it, and at last their extension.
fn distinct_names<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Vec<String> {
    let mut depths: Vec<(&Path, usize)> = files.map(|file| (file.as_path(), depth_below_root(file))).collect();
    loop {
        let names: Vec<String> = depths.iter().map(|&(file, depth)| name_at(file, depth)).collect();
        let mut uses = HashMap::<&str, usize>::new();
        names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
        if uses.len() == names.len() {
            return names;
        }
        depths
            .iter_mut()
            .zip(&names)
            .filter(|(_, name)| uses[name.as_str()] > 1)
            .for_each(|((_, depth), _)| *depth += 1);
    }
}

/// How many of the path's last components make the name. Outside any root they are the file and its folder.
fn depth_below_root(file: &Path) -> usize {
    let is_root =
        |folder: &Path| folder.ends_with("yaml") || folder.join(ROOT_MARKER).exists() || folder.join(".git").exists();
    file.ancestors().skip(1).position(is_root).map_or(2, |folders| folders + 1)
}

fn name_at(file: &Path, depth: usize) -> String {
    let parts: Vec<_> = file.iter().skip(1).map(|part| part.to_string_lossy()).collect();
    let name = parts[parts.len().saturating_sub(depth)..].join("/");
    let twin = file.with_extension("yaml");
    let keeps_extension = depth > parts.len() || !is_yaml(file) || (twin != file && twin.exists());
    match name.rsplit_once('.') {
        Some((stem, _)) if !keeps_extension => stem.to_owned(),
        _ => name,
    }
}
