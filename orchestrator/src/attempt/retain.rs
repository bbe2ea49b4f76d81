//! `--retain`: the files that are kept of a scratch folder although the test has passed.

use std::path::Path;

use globset::{Glob, GlobSet};
use walkdir::WalkDir;

pub fn check_glob(text: &str) -> Result<String, globset::Error> {
    Glob::new(text).map(|_| text.to_owned())
}

/// Removes all but what matches by its name or by its path in the folder, and says whether anything is left. A folder
/// that matches is kept whole.
pub async fn keep_only(scratch: &Path, globs: &[String]) -> bool {
    if globs.is_empty() {
        return false;
    }
    let (scratch, globs) = (scratch.to_owned(), globs.to_vec());
    tokio::task::spawn_blocking(move || remove_others(&scratch, &globs)).await.unwrap_or(false)
}

fn remove_others(scratch: &Path, globs: &[String]) -> bool {
    let globs = GlobSet::new(globs.iter().filter_map(|glob| Glob::new(glob).ok())).unwrap_or_default();
    let matches = |path: &Path| globs.is_match(path) || path.file_name().is_some_and(|name| globs.is_match(name));
    let entries = WalkDir::new(scratch).follow_root_links(false).min_depth(1).contents_first(true);
    for entry in entries.into_iter().flatten() {
        let name = entry.path().strip_prefix(scratch).unwrap_or(entry.path());
        if !name.ancestors().any(|part| part.file_name().is_some() && matches(part)) {
            // A folder that still holds something stays.
            let _ = match entry.file_type().is_dir() {
                true => std::fs::remove_dir(entry.path()),
                false => std::fs::remove_file(entry.path()),
            };
        }
    }
    std::fs::remove_dir(scratch).is_err() && scratch.exists()
}
