//! `java.home`: a folder of links to the JDK, in which `bin/java` is this VM.
//!
//! Programs start another JVM as `java.home/bin/java`. In the JDK's own folder that would be HotSpot.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use crate::Jdk;

/// The link to the JDK itself, by which a VM that is started from the folder finds the same library.
pub(crate) const JDK_LINK: &str = ".jdk";
const OTHERS_MAY_WRITE: u32 = 0o022;

impl Jdk {
    /// Makes the folder for this `launcher` in `parent`, which must belong to `user` alone.
    ///
    /// Each start adds the links that are missing. So VMs can start at the same time, and whatever a cleaner of
    /// temporary files has taken comes back.
    pub fn make_java_home(&self, launcher: &Path, parent: &Path, user: u32) -> io::Result<PathBuf> {
        let mut folders = DirBuilder::new();
        folders.recursive(true).mode(0o755).create(parent)?;
        let found = parent.symlink_metadata()?;
        if found.uid() != user || found.mode() & OTHERS_MAY_WRITE != 0 {
            return Err(io::Error::other("another user could change it"));
        }
        let mut key = DefaultHasher::new();
        (&self.home, launcher).hash(&mut key);
        let home = parent.join(format!("{:016x}", key.finish()));
        folders.create(home.join("bin"))?;
        link(&self.home, &home.join(JDK_LINK))?;
        link(launcher, &home.join("bin/java"))?;
        link_rest_of_jdk(&self.home, &home)?;
        Ok(home)
    }
}

/// Completes `image`, which has a `bin/java` of its own, with links to all else that the JDK in `home` has.
pub fn link_rest_of_jdk(home: &Path, image: &Path) -> io::Result<()> {
    link_missing(home, image)?;
    if home.join("bin").is_dir() {
        link_missing(&home.join("bin"), &image.join("bin"))?;
    }
    Ok(())
}

fn link_missing(original: &Path, copy: &Path) -> io::Result<()> {
    let names = |folder| fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>();
    let present = names(copy)?;
    for name in names(original)? {
        if !present.contains(&name) {
            link(&original.join(&name), &copy.join(&name))?;
        }
    }
    Ok(())
}

fn link(target: &Path, path: &Path) -> io::Result<()> {
    match symlink(target, path) {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        made => made,
    }
}
