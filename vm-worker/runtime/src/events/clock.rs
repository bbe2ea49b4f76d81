//! The clock of events that Java code times itself. Compiled code calls it directly.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use crate::process;

/// The `nanoTime` of tick zero, which is the VM's start, once the clock runs.
static ORIGIN: AtomicI64 = AtomicI64::new(0);

pub fn start() {
    ORIGIN.store(process::nano_time() - process::uptime().as_nanos() as i64, Relaxed);
}

pub fn is_running() -> bool {
    ORIGIN.load(Relaxed) != 0
}

/// Nanoseconds since the VM's start. Until the clock runs it is not read, and zero says that no time was taken.
pub extern "C" fn ticks() -> i64 {
    match ORIGIN.load(Relaxed) {
        0 => 0,
        origin => process::nano_time() - origin,
    }
}
