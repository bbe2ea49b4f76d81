//! Creates the files that describe the heap.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

const OWNER_ONLY: u32 = 0o600;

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
