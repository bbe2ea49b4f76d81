//! What holds for the whole process: its JDK, options and clocks, and its end. It knows nothing else of the VM.

use std::io::{self, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::{Mutex, RwLock};
use vm_options::{Jdk, Options};

static JDK: OnceLock<Jdk> = OnceLock::new();
static OPTIONS: RwLock<Option<Arc<Options>>> = RwLock::new(None);
static STARTED: LazyLock<Mutex<Instant>> = LazyLock::new(|| Mutex::new(Instant::now()));
static IS_BOOTED: AtomicBool = AtomicBool::new(false);

pub(crate) fn begin(jdk: Jdk, options: Options) {
    JDK.get_or_init(|| jdk);
    begin_again(options);
}

/// In a forked child, the options and the start time are its own.
pub(crate) fn begin_again(options: Options) {
    *OPTIONS.write() = Some(Arc::new(options));
    *STARTED.lock() = Instant::now();
}

/// Whether the JDK and the options are known.
pub fn has_begun() -> bool {
    OPTIONS.read().is_some()
}

pub(crate) fn end_boot() {
    IS_BOOTED.store(true, Release);
}

/// Whether the library's start-up has ended.
pub(crate) fn is_booted() -> bool {
    IS_BOOTED.load(Acquire)
}

pub fn jdk() -> &'static Jdk {
    JDK.get().expect("the JDK is found at start-up")
}

pub fn options() -> Arc<Options> {
    OPTIONS.read().clone().expect("the options are set at start-up")
}

/// For the few options that a running program may change.
pub fn change_options(change: impl FnOnce(&mut Options)) {
    change(Arc::make_mut(OPTIONS.write().as_mut().expect("the options are set at start-up")));
}

pub fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub fn uptime() -> Duration {
    STARTED.lock().elapsed()
}

/// Since the epoch.
pub fn start_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(uptime())
}

/// `System.nanoTime`. The clock is the one that the JDK's C code compares it with.
pub extern "C" fn nano_time() -> i64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the clock exists, and `now` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}

/// Ends the process at once. Other threads may be anywhere, so nothing is torn down.
pub fn halt(status: i32) -> ! {
    // SAFETY: flushing every C stream has no preconditions, and neither has `_exit`.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(status)
    }
}

/// Reports that the VM cannot start, as `java` does.
pub fn fail(cause: &str) -> ! {
    // The status says it too, if the stream is closed.
    _ = writeln!(io::stdout(), "Error occurred during initialization of VM\n{cause}");
    halt(1)
}
