//! Asks a JDK which of its methods are intrinsics.

use std::path::Path;

use hunt_program::Library;

use crate::build::QUICK_START;
use crate::error::{Error, IoContext, Result};
use crate::process::helper_vm;
use crate::vm::Jdk;
use crate::vm::jdk::MODULAR;

/// `support` is the folder of the support library's classes.
pub async fn library_of(jdk: &Jdk, support: &Path) -> Result<Library> {
    if jdk.release() < MODULAR {
        return Ok(Library::new(jdk.release(), &[]));
    }
    let java = jdk.tool("java");
    let mut command = helper_vm(&java);
    command.args(QUICK_START).arg("-cp").arg(support).arg("stressctl.Intrinsics").process_group(0);
    let output = command.output().await.cannot("start", &java)?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        return Err(Error::fault(super::Error::Intrinsics { home: jdk.home.clone(), complaint }));
    }
    let lines = Vec::from_iter(String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned));
    Ok(Library::new(jdk.release(), &lines))
}
