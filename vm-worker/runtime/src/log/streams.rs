//! Lines on the standard streams. `println!` panics on a closed or full stream, and these go on.

use std::fmt::Display;
use std::io;
use std::io::Write;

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
