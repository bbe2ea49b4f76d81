//! Lines that the VM prints while a program runs. `println!` panics on a closed or full stream, and these go on.

use std::fmt::Display;
use std::io::{self, Write};

use crate::{flags, process};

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

/// On stdout, as HotSpot's unified logging has it.
pub fn tagged(level: &str, tags: &str, message: impl Display) {
    _ = writeln!(io::stdout(), "[{:.3}s][{level}][{tags}] {message}", process::uptime().as_secs_f64());
}
