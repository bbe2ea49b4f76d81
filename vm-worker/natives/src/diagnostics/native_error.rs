//! Reports a fault of C code, with the Java stack that called it.

use std::fmt::Display;

use vm_runtime::{Thread, log, stack};

use super::{crash, dump};

pub(crate) fn print_stack(thread: &Thread) {
    for frame in stack::frames(thread) {
        log::out(format_args!("\tat {}", dump::source_position(&frame)));
    }
}

pub(crate) fn fatal_native_error(thread: &Thread, message: impl Display) -> ! {
    log::out(format_args!("FATAL ERROR in native method: {message}"));
    print_stack(thread);
    crash::abort()
}
