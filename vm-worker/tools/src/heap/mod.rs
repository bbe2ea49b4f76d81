//! Looks at the whole heap while the world is stopped: the class histogram and heap dumps.

pub mod dump;
mod histogram;
mod hprof;
mod records;

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

pub use histogram::histogram;
use vm_natives::native_methods;
use vm_runtime::library::launcher::IO_EXCEPTION;
use vm_runtime::memory::{collection, strings};
use vm_runtime::{Handle, JavaResult, Thread};

const OWNER_ONLY: u32 = 0o600;

native_methods! {
    "com/sun/management/internal/HotSpotDiagnostic" {
        "dumpHeap0" => dump_for_bean,
    }
}

/// The heap cannot be searched for objects that nothing refers to, so they are never listed.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    /// What is left after a full collection.
    Live,
    /// Weakly reachable objects too, and what dead classes still hold.
    Uncollected,
}

impl Contents {
    fn prepare(self, thread: &Thread) {
        if self == Contents::Live {
            collection::collect(thread, true);
        }
    }
}

/// A heap holds passwords, so only its user may read a file about it. No symbolic link is followed.
pub fn create_private(path: &Path, may_overwrite: bool) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).mode(OWNER_ONLY).custom_flags(libc::O_NOFOLLOW);
    let file = options.create(true).create_new(!may_overwrite).open(path)?;
    if may_overwrite && file.metadata()?.is_file() {
        file.set_permissions(Permissions::from_mode(OWNER_ONLY))?;
        file.set_len(0)?;
    }
    Ok(file)
}

fn dump_for_bean(thread: &Thread, _bean: Handle, path: Handle, is_live: bool) -> JavaResult<()> {
    let contents = if is_live { Contents::Live } else { Contents::Uncollected };
    let options = dump::Options { contents, compression: None, may_overwrite: false };
    match dump::write(thread, Path::new(&strings::to_text(thread, path)), options) {
        Ok(_) => Ok(()),
        Err(error) => Err(thread.throw(&IO_EXCEPTION, error.reason())),
    }
}
