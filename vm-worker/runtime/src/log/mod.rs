//! Lines that the VM prints while a program runs. `println!` panics on a closed or full stream, and these go on.

pub mod clock;
mod file;
mod unified;

use std::fmt::Display;
use std::io::{self, Write};

pub use unified::{change, config, is_enabled, rotate, write};
pub use vm_options::log::{Level, TagSet};

use crate::flags;

pub fn out(line: impl Display) {
    out_lines(format_args!("{line}\n"));
}

/// For text that ends its own lines.
pub fn out_lines(text: impl Display) {
    if flags::DISPLAY_VM_OUTPUT_TO_STDERR.get() {
        // In one piece, as stderr has no buffer.
        _ = io::stderr().write_all(text.to_string().as_bytes());
    } else {
        _ = write!(io::stdout(), "{text}");
    }
}

pub fn err(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

pub fn warn(warning: impl Display) {
    if flags::PRINT_WARNINGS.get() {
        err(format_args!("vm-worker warning: {warning}"));
    }
}

/// For the recorder, whose levels and tags come from the library.
pub fn tagged(level: &str, tags: &str, message: impl Display) {
    let level = Level::ALL.into_iter().find(|known| known.name() == level).unwrap_or(Level::Error);
    write(TagSet::named(tags).unwrap_or(TagSet::Jfr), level, message);
}

/// Takes the command line's configuration, or ends the process.
pub(crate) fn start() {
    let replace = |config: &mut _| {
        *config = crate::process::options().log.clone();
        Ok(())
    };
    change(replace).unwrap_or_else(|cause| crate::process::fail(&cause.to_string()));
}
