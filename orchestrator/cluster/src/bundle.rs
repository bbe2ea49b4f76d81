//! Bundles: trees of files as tar archives. Equal trees give equal bytes, so a bundle is known by its hash.
//!
//! A bundle holds only plain files and folders. With no links, and no `..` in a name, it cannot write outside its
//! folder.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf};

use tar::{Archive, Builder, EntryType, Header};
use walkdir::{DirEntry, WalkDir};

/// Packs what a test reads, with `name` for its root. Links are followed, and those that lead nowhere are left out.
pub fn pack_input(root: &Path, name: &Path, wanted: impl Fn(&DirEntry) -> bool, out: impl Write) -> io::Result<()> {
    let mut archive = Builder::new(out);
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || wanted(entry)) {
        let entry = match entry {
            Err(error) if error.io_error().is_none_or(|error| error.kind() == ErrorKind::NotFound) => continue,
            entry => entry?,
        };
        match open(&entry) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(io::Error::other(format!("{}: {error}", entry.path().display()))),
            Ok(opened) => append(&mut archive, &moved(entry.path(), root, name).unwrap_or_default(), opened)?,
        }
    }
    archive.finish()
}

/// Packs the files that a test has written, by their names in the folder. Links, and what cannot be read, are left out.
pub(crate) fn pack_output(folder: &Path, wanted: impl Fn(&Path) -> bool, out: impl Write) -> io::Result<()> {
    let mut archive = Builder::new(out);
    for entry in WalkDir::new(folder).min_depth(1).into_iter().flatten() {
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if wanted(name)
            && let Ok(opened) = open(&entry)
        {
            append(&mut archive, name, opened)?;
        }
    }
    archive.finish()
}

/// The hash of the bundle that was unpacked into a folder, if nothing there has changed.
pub fn hash_of_unpacked(folder: &Path) -> io::Result<blake3::Hash> {
    let mut archive = Builder::new(blake3::Hasher::new());
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() && !entry.file_type().is_file() {
            return Err(ErrorKind::InvalidData.into());
        }
        append(&mut archive, entry.path().strip_prefix(folder).unwrap_or(entry.path()), open(&entry)?)?;
    }
    Ok(archive.into_inner()?.finalize())
}

fn open(entry: &DirEntry) -> io::Result<(Metadata, Option<File>)> {
    let file = entry.file_type().is_file().then(|| File::open(entry.path())).transpose()?;
    Ok((if entry.file_type().is_symlink() { entry.path().symlink_metadata() } else { entry.path().metadata() }?, file))
}

fn append(archive: &mut Builder<impl Write>, name: &Path, (facts, file): (Metadata, Option<File>)) -> io::Result<()> {
    let mut header = Header::new_gnu();
    header.set_mode(if facts.mode() & 0o100 == 0 { 0o644 } else { 0o755 });
    header.set_entry_type(if facts.is_dir() { EntryType::Directory } else { EntryType::Regular });
    header.set_size(if facts.is_dir() { 0 } else { facts.len() });
    match file {
        // The archive stays whole even if the file's length changes under us.
        Some(file) => archive.append_data(&mut header, name, file.chain(io::repeat(0)).take(facts.len())),
        None if facts.is_dir() => archive.append_data(&mut header, name, io::empty()),
        None => Ok(()),
    }
}

/// Unpacks into an empty folder. The error is `InvalidData` if the bundle is at fault.
pub fn unpack(bundle: impl Read, folder: &Path) -> io::Result<()> {
    let refusal = |cause: String| io::Error::new(ErrorKind::InvalidData, cause);
    for entry in Archive::new(bundle).entries()? {
        let mut entry = entry.map_err(|error| refusal(error.to_string()))?;
        let name = entry.path()?.into_owned();
        if !is_confined(&name) {
            return Err(refusal(format!("{} lies outside its folder", name.display())));
        }
        let path = folder.join(&name);
        match entry.header().entry_type() {
            EntryType::Directory => std::fs::create_dir_all(path)?,
            EntryType::Regular => {
                std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
                let mode = 0o666 | entry.header().mode()? & 0o111;
                io::copy(&mut entry, &mut File::options().write(true).create_new(true).mode(mode).open(path)?)?;
            }
            _ => return Err(refusal(format!("{} is neither a plain file nor a folder", name.display()))),
        }
    }
    Ok(())
}

/// Where `path` is when `root` has become `new_root`. None if it is not under `root`.
pub fn moved(path: &Path, root: &Path, new_root: &Path) -> Option<PathBuf> {
    Some(new_root.iter().chain(path.strip_prefix(root).ok()?).collect())
}

pub fn is_confined(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn packed(root: &Path) -> Vec<u8> {
        let mut bytes = Vec::new();
        pack_input(root, "data".as_ref(), |_| true, &mut bytes).unwrap();
        bytes
    }

    #[test]
    fn a_copy_of_a_tree_gives_the_same_bundle() {
        let [here, there] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let (root, long_name) = (here.path().join("data"), "é ".repeat(60));
        std::fs::create_dir_all(root.join("empty")).unwrap();
        std::fs::write(root.join(&long_name), "text").unwrap();
        std::fs::set_permissions(root.join(&long_name), PermissionsExt::from_mode(0o700)).unwrap();
        for (link, target) in [("link", &long_name[..]), ("dangling", "nothing"), ("loop", ".")] {
            symlink(target, root.join(link)).unwrap();
        }
        unpack(&packed(&root)[..], there.path()).unwrap();
        let copy = there.path().join("data");
        assert_eq!(packed(&copy), packed(&root));
        assert_eq!(std::fs::read_to_string(copy.join("link")).unwrap(), "text");
        assert_eq!(copy.join("link").symlink_metadata().unwrap().mode() & 0o170100, 0o100100);
        assert!(copy.join("empty").is_dir());
        assert_eq!(hash_of_unpacked(there.path()).unwrap(), blake3::hash(&packed(&root)));
    }

    #[test]
    fn a_bundle_cannot_write_outside_its_folder() {
        let outside = tempfile::tempdir().unwrap();
        let absolute = format!("{}/escaped", outside.path().display());
        let entries = [
            ("../escaped", EntryType::Regular),
            ("a/../../escaped", EntryType::Directory),
            (&absolute, EntryType::Regular),
            ("link", EntryType::Symlink),
            ("link", EntryType::Link),
            ("pipe", EntryType::Fifo),
        ];
        let folder = outside.path().join("folder");
        std::fs::create_dir(&folder).unwrap();
        for (name, kind) in entries {
            let mut header = Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_link_name("..").unwrap();
            header.set_entry_type(kind);
            header.set_size(0);
            header.set_cksum();
            let error = unpack(&header.as_bytes()[..], &folder).unwrap_err();
            assert!(error.kind() == ErrorKind::InvalidData && error.to_string().starts_with(name), "{error}");
            assert_eq!(WalkDir::new(outside.path()).into_iter().count(), 2);
        }
    }
}
