//! Lines that the VM prints while a program runs. `println!` panics on a closed or full stream, and these go on.

use std::fmt::Display;
use std::io::{self, Write};

use crate::process;

pub fn out(line: impl Display) {
    _ = writeln!(io::stdout(), "{line}");
}

/// For text that ends its own lines.
pub fn out_lines(text: impl Display) {
    _ = write!(io::stdout(), "{text}");
}

pub fn err(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// On stdout, as HotSpot's unified logging has it.
pub fn tagged(level: &str, tags: &str, message: impl Display) {
    out(format_args!("[{:.3}s][{level}][{tags}] {message}", process::uptime().as_secs_f64()));
}
