//! An attempt's scratch folder, which is the test's to do with as it likes.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const OWNERS_RIGHTS: u32 = 0o700;

/// Makes it a folder again, if a step has removed, replaced or closed it. The step's report is reached through it, and
/// the next step starts in it.
pub fn restore(scratch: &Path) -> io::Result<()> {
    let Ok(found) = scratch.symlink_metadata() else { return std::fs::create_dir_all(scratch) };
    let mode = found.permissions().mode();
    if !found.is_dir() {
        std::fs::remove_file(scratch)?;
        std::fs::create_dir(scratch)?;
    } else if mode & OWNERS_RIGHTS != OWNERS_RIGHTS {
        std::fs::set_permissions(scratch, Permissions::from_mode(mode | OWNERS_RIGHTS))?;
    }
    Ok(())
}
