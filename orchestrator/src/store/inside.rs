//! Reads a file of a run folder without leaving it. A test may have put a link or a pipe in place of any of its files.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Component, Path};

use nix::fcntl::{OFlag, openat};
use nix::sys::stat::Mode;

/// Opens a regular file below `folder`. No link below `folder` is followed, and `..` is refused.
pub fn open_inside(folder: &Path, relative: impl AsRef<Path>) -> io::Result<File> {
    let flags = OFlag::O_RDONLY | OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK | OFlag::O_CLOEXEC;
    let mut file = File::open(folder)?;
    for component in relative.as_ref().components() {
        let Component::Normal(name) = component else { return Err(ErrorKind::NotFound.into()) };
        file = openat(&file, name, flags, Mode::empty())?.into();
    }
    if file.metadata()?.is_file() { Ok(file) } else { Err(ErrorKind::NotFound.into()) }
}
