//! `sun.misc.Signal`, and SIGQUIT.
//!
//! A handler only counts its signal and posts a semaphore. The dispatcher thread does the rest.

use std::cell::UnsafeCell;
use std::ffi::{CStr, c_char, c_int};
use std::mem::zeroed;
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, sighandler_t};
use vm_runtime::library::system::SIGNAL_DISPATCH;
use vm_runtime::{Thread, flags, log};

/// What the library passes and gets for a handler written in Java.
const JAVA_HANDLER: sighandler_t = 2;
const SHUTDOWN_SIGNALS: [c_int; 3] = [SIGHUP, SIGINT, SIGTERM];
const RESERVED_SIGNALS: [c_int; 4] = [libc::SIGFPE, libc::SIGILL, libc::SIGSEGV, SIGQUIT];

macro_rules! named {
    ($($signal:ident)*) => { &[$((stringify!($signal), libc::$signal)),*] };
}

static NAMES: &[(&str, c_int)] = named! {
    SIGABRT SIGALRM SIGBUS SIGCHLD SIGCONT SIGFPE SIGHUP SIGILL SIGINT SIGIO SIGIOT SIGKILL SIGPIPE SIGPOLL SIGPROF
    SIGPWR SIGQUIT SIGSEGV SIGSTKFLT SIGSTOP SIGSYS SIGTERM SIGTRAP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGUSR1 SIGUSR2
    SIGVTALRM SIGWINCH SIGXCPU SIGXFSZ
};

struct Semaphore(UnsafeCell<libc::sem_t>);

// SAFETY: semaphores are made to be shared.
unsafe impl Sync for Semaphore {}

/// Initialized before `IS_DISPATCHING` is set.
// SAFETY: a `sem_t` is plain bytes.
static ARRIVALS: Semaphore = Semaphore(UnsafeCell::new(unsafe { zeroed() }));
static IS_DISPATCHING: AtomicBool = AtomicBool::new(false);
/// By signal number.
static PENDING: [AtomicU32; 65] = [const { AtomicU32::new(0) }; 65];

extern "C" fn on_signal(signal: c_int) {
    // SAFETY: all three functions may be called in a handler, and the semaphore is initialized when it is posted.
    unsafe {
        if IS_DISPATCHING.load(SeqCst) {
            PENDING[signal as usize].fetch_add(1, SeqCst);
            libc::sem_post(ARRIVALS.0.get());
        } else {
            // No user code has run yet, so there is no hook to wait for.
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}

fn address_of(handler: extern "C" fn(c_int)) -> sighandler_t {
    handler as sighandler_t
}

/// Installs `handler`, if there is one. Returns the one before, or `None` if the system refuses.
fn swap_handler(signal: c_int, handler: Option<sighandler_t>) -> Option<sighandler_t> {
    // SAFETY: zeroes are an action with an empty mask, and a handler is ours or one that the process had before.
    unsafe {
        let new = handler.map(|sa_sigaction| libc::sigaction { sa_sigaction, sa_flags: libc::SA_RESTART, ..zeroed() });
        let mut old: libc::sigaction = zeroed();
        (libc::sigaction(signal, new.as_ref().map_or(ptr::null(), ptr::from_ref), &mut old) == 0)
            .then_some(old.sa_sigaction)
    }
}

/// A failed write becomes an `IOException`. Child processes would inherit an ignored signal, but not a handler.
pub(super) fn survive_failed_writes() {
    extern "C" fn do_nothing(_: c_int) {}
    for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
        swap_handler(signal, Some(address_of(do_nothing)));
    }
}

/// Call once, before user code runs. Until then a signal has its default effect; afterwards it waits for [`dispatch_signals`].
pub fn catch_signals() {
    // SAFETY: nothing uses the semaphore yet.
    unsafe { libc::sem_init(ARRIVALS.0.get(), 0, 0) };
    IS_DISPATCHING.store(true, SeqCst);
    if !flags::REDUCE_SIGNAL_USAGE.get() {
        swap_handler(SIGQUIT, Some(address_of(on_signal)));
        unblock(SHUTDOWN_SIGNALS.into_iter().chain([SIGQUIT]));
    }
}

/// The parent process may have left them blocked.
fn unblock(signals: impl Iterator<Item = c_int>) {
    // SAFETY: zeroes are an empty set.
    unsafe {
        let mut set = zeroed();
        signals.for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
    }
}

/// The life of the signal dispatcher. `on_quit` gets SIGQUIT, and the library's handlers the other signals.
pub fn dispatch_signals(thread: &Thread, on_quit: fn(&Thread)) -> ! {
    assert!(IS_DISPATCHING.load(SeqCst), "signals are caught first");
    loop {
        // SAFETY: the semaphore is initialized, as `IS_DISPATCHING` is set.
        thread.blocking(|| unsafe { libc::sem_wait(ARRIVALS.0.get()) });
        for (signal, pending) in (0..).zip(&PENDING) {
            for _ in 0..pending.swap(0, SeqCst) {
                thread.scope(|| if signal == SIGQUIT { on_quit(thread) } else { deliver(thread, signal) });
            }
        }
    }
}

fn deliver(thread: &Thread, signal: c_int) {
    if SIGNAL_DISPATCH.call(thread, &[signal.into()]).is_err()
        && let Some(exception) = thread.take_exception()
    {
        let class = exception.class();
        log::err(format_args!("vm-worker warning: {class} occurred dispatching signal {signal} to its handler"));
    }
}

/// Whoever started the process, such as `nohup`, has asked that this signal should not end it.
fn is_shielded_from(signal: c_int) -> bool {
    SHUTDOWN_SIGNALS.contains(&signal) && swap_handler(signal, None) == Some(libc::SIG_IGN)
}

fn is_left_to_the_system(signal: c_int) -> bool {
    flags::REDUCE_SIGNAL_USAGE.get() && SHUTDOWN_SIGNALS.contains(&signal)
}

/// The name is without `SIG`.
#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_FindSignal(name: *const c_char) -> c_int {
    // SAFETY: `libjava` passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    NAMES.iter().find(|(known, _)| known.strip_prefix("SIG") == Some(&name)).map_or(-1, |&(_, signal)| signal)
}

/// Returns the handler before, or `SIG_ERR`.
#[unsafe(no_mangle)]
extern "C" fn JVM_RegisterSignal(signal: c_int, handler: sighandler_t) -> sighandler_t {
    if RESERVED_SIGNALS.contains(&signal) || is_left_to_the_system(signal) {
        return libc::SIG_ERR;
    }
    if is_shielded_from(signal) {
        return libc::SIG_IGN;
    }
    let ours = address_of(on_signal);
    match swap_handler(signal, Some(if handler == JAVA_HANDLER { ours } else { handler })) {
        Some(old) if old == ours => JAVA_HANDLER,
        old => old.unwrap_or(libc::SIG_ERR),
    }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RaiseSignal(signal: c_int) -> bool {
    // SAFETY: `raise` has no preconditions.
    !is_left_to_the_system(signal) && !is_shielded_from(signal) && unsafe { libc::raise(signal) } == 0
}
