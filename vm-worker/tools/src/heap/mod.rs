//! Looks at the whole heap while the world is stopped: the class histogram and heap dumps.

mod contents;
pub mod dump;
mod histogram;
mod hprof;
mod private_file;
mod records;

use std::path::Path;

pub use contents::Contents;
pub use histogram::histogram;
pub use private_file::create_private;
use vm_natives::native_methods;
use vm_runtime::library::launcher::IO_EXCEPTION;
use vm_runtime::memory::strings;
use vm_runtime::{Handle, JavaResult, Thread};

native_methods! {
    "com/sun/management/internal/HotSpotDiagnostic" {
        "dumpHeap0" => dump_for_bean,
    }
}

fn dump_for_bean(thread: &Thread, _bean: Handle, path: Handle, is_live: bool) -> JavaResult<()> {
    let contents = if is_live { Contents::Live } else { Contents::Uncollected };
    let options = dump::Options { contents, compression: None, may_overwrite: false };
    match dump::write(thread, Path::new(&strings::to_text(thread, path)), options) {
        Ok(_) => Ok(()),
        Err(error) => Err(thread.throw(&IO_EXCEPTION, error.reason())),
    }
}
