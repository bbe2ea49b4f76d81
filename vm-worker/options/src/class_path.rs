//! Search paths: lists of folders and jars joined by colons.

use std::fs;
use std::path::{Path, PathBuf};

pub fn split(path: &str) -> impl Iterator<Item = PathBuf> {
    path.split(':').filter(|entry| !entry.is_empty()).map(PathBuf::from)
}

/// Replaces each `folder/*` by the jars in that folder, sorted. One that matches nothing stays, as with `java`.
pub fn expand_wildcards(path: &str) -> String {
    let expand = |entry: &str| jars_for(entry).filter(|jars| !jars.is_empty()).unwrap_or_else(|| vec![entry.into()]);
    path.split(':').flat_map(expand).collect::<Vec<_>>().join(":")
}

fn jars_for(entry: &str) -> Option<Vec<String>> {
    let folder = entry.strip_suffix('*').filter(|folder| folder.is_empty() || folder.ends_with('/'))?;
    if Path::new(entry).exists() {
        return None;
    }
    let files = fs::read_dir(Path::new(".").join(folder)).ok()?;
    let names = files.flatten().filter_map(|file| file.file_name().into_string().ok());
    let is_jar = |name: &String| (name.ends_with(".jar") || name.ends_with(".JAR")) && !name.contains(':');
    let mut jars: Vec<_> = names.filter(is_jar).map(|name| format!("{folder}{name}")).collect();
    jars.sort();
    Some(jars)
}
