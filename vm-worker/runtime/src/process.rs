//! What holds for the whole process: its JDK, options and clocks, and its end. It knows nothing else of the VM.

use std::fs::File;
use std::io;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::{Mutex, RwLock};
use vm_options::{Jdk, Options};

/// OpenJDK's test library expects it to end in ` Server VM`.
pub const VM_NAME: &str = "vm-worker 64-Bit Server VM";

static JDK: OnceLock<Jdk> = OnceLock::new();
static OPTIONS: RwLock<Option<Arc<Options>>> = RwLock::new(None);
static STARTED: LazyLock<Mutex<Instant>> = LazyLock::new(|| Mutex::new(Instant::now()));
static IS_BOOTED: AtomicBool = AtomicBool::new(false);
static CLEAN_UP: OnceLock<fn()> = OnceLock::new();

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

/// In the name of a file or in a command: `%p` becomes the process ID, and `%%` a percent sign.
pub fn expand_pid(text: &str) -> String {
    let pid = std::process::id().to_string();
    text.split("%%").map(|part| part.replace("%p", &pid)).collect::<Vec<_>>().join("%")
}

pub fn host_name() -> String {
    let mut name = [0_u8; 256];
    // SAFETY: the call writes no more than the length given, which leaves a zero at the end.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    std::ffi::CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned()
}

/// For a crash, in which another thread may hold the lock of `io::stdout`.
pub fn unlocked_stdout() -> ManuallyDrop<File> {
    // SAFETY: the descriptor stays open, since the file is never dropped.
    ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDOUT_FILENO) })
}

/// For what an agent may change: properties, and the boot loader's path.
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
    read_clock(libc::CLOCK_MONOTONIC)
}

/// `System.currentTimeMillis`.
pub extern "C" fn time_millis() -> i64 {
    read_clock(libc::CLOCK_REALTIME).div_euclid(1_000_000)
}

/// In nanoseconds.
fn read_clock(clock: libc::clockid_t) -> i64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is writable.
    unsafe { libc::clock_gettime(clock, &mut now) };
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}

/// Sets what must run however the process ends, a crash included. It runs on any thread, and must not touch the heap.
pub fn at_end(clean_up: fn()) {
    assert!(CLEAN_UP.set(clean_up).is_ok(), "the process has one clean-up");
}

/// The process is about to end.
pub fn clean_up() {
    if let Some(clean_up) = CLEAN_UP.get() {
        clean_up();
    }
}

/// Ends the process at once. Other threads may be anywhere, so nothing is torn down.
pub fn halt(status: i32) -> ! {
    clean_up();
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
