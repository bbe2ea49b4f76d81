//! The digest of a cache entry's contents, which the entry carries. It finds out a host's crash, and a test that wrote
//! where it should not.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::WalkDir;

use super::Key;

pub const FILE: &str = ".seal";

pub fn affix(folder: &Path) -> io::Result<()> {
    std::fs::write(folder.join(FILE), digest(folder)?.as_bytes())
}

pub fn is_intact(folder: &Path) -> bool {
    std::fs::read(folder.join(FILE)).is_ok_and(|seal| digest(folder).is_ok_and(|digest| seal == digest.as_bytes()))
}

/// Links are not followed.
fn digest(folder: &Path) -> io::Result<blake3::Hash> {
    let mut key = Key::default();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if name == Path::new(FILE) {
            continue;
        }
        key.add(name.as_os_str().as_encoded_bytes()).add(entry.path().symlink_metadata()?.mode().to_le_bytes());
        if entry.file_type().is_symlink() {
            key.add(entry.path().read_link()?.as_os_str().as_encoded_bytes());
        } else if entry.file_type().is_file() {
            key.add(blake3::Hasher::new().update_reader(std::fs::File::open(entry.path())?)?.finalize().as_bytes());
        }
    }
    Ok(key.digest())
}
