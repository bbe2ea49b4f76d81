//! Catches faults and panics, has them reported, and ends the process with SIGABRT.
//!
//! The process is lost by then, so the report calls what is not safe in a signal handler. If that faults in turn, what
//! has been written stands; if it hangs, an alarm ends it.

use std::ffi::{c_int, c_void};
use std::panic::PanicHookInfo;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;

use vm_runtime::{flags, process};

use super::crash_file::{self, Crash};
use crate::arch;

const FAULTS: [(c_int, &str); 5] = [
    (libc::SIGSEGV, "SIGSEGV"),
    (libc::SIGBUS, "SIGBUS"),
    (libc::SIGILL, "SIGILL"),
    (libc::SIGFPE, "SIGFPE"),
    (libc::SIGTRAP, "SIGTRAP"),
];
const PATIENCE_SECONDS: u32 = 30;
const STACK_WORDS: usize = 1 << 16;

/// The kernel's id of the thread that is writing the report.
static REPORTER: AtomicI32 = AtomicI32::new(0);
/// A signal stack is too small for the report, and the thread's own may be what has run out.
static mut REPORT_STACK: [u128; STACK_WORDS] = [0; STACK_WORDS];

pub(crate) fn install_crash_handlers() {
    std::panic::set_hook(Box::new(on_panic));
    for (signal, _) in FAULTS {
        set_action(signal, on_fault as *const () as usize);
    }
}

fn set_action(signal: c_int, handler: usize) {
    // SAFETY: zeros are an empty mask, and each handler takes the arguments that SA_SIGINFO gives, or fewer.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
        libc::sigaction(signal, &action, std::ptr::null_mut());
    }
}

/// After a report. The commands of `OnError` may take as long as they like, as one may be a debugger.
fn finish() -> ! {
    // SAFETY: `alarm` has no preconditions.
    unsafe { libc::alarm(0) };
    super::run_commands(&flags::ON_ERROR);
    // SAFETY: as above.
    unsafe { libc::alarm(PATIENCE_SECONDS) };
    abort()
}

pub(crate) fn abort() -> ! {
    process::clean_up();
    abort_at_once()
}

extern "C" fn abort_at_once() -> ! {
    set_action(libc::SIGABRT, libc::SIG_DFL);
    std::process::abort()
}

/// Returns only in the first thread that crashes.
fn become_reporter() {
    // SAFETY: none of these calls has preconditions.
    unsafe {
        let this = libc::gettid();
        match REPORTER.compare_exchange(0, this, SeqCst, SeqCst) {
            Ok(_) => set_action(libc::SIGALRM, abort_at_once as *const () as usize),
            Err(reporter) if reporter == this => abort_at_once(),
            Err(_) => loop {
                libc::pause();
            },
        }
        libc::alarm(PATIENCE_SECONDS);
    }
}

fn on_panic(panic: &PanicHookInfo) {
    become_reporter();
    let place = panic.location().map(|place| format!("{}:{}", place.file(), place.line())).unwrap_or_default();
    crash_file::report(&Crash::Panic { place: &place, message: panic.payload_as_str().unwrap_or("a panic") });
    finish()
}

extern "C" fn on_fault(_: c_int, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    extern "C" fn report(info: *const c_void, context: *const c_void) -> ! {
        // SAFETY: these are the handler's arguments.
        let (info, context) = unsafe { (&*info.cast::<libc::siginfo_t>(), &*context.cast()) };
        let name = FAULTS.iter().find(|(signal, _)| *signal == info.si_signo).map_or("a signal", |(_, name)| name);
        crash_file::report(&Crash::Fault { name, info, registers: arch::Interrupted(context) });
        finish()
    }
    if super::mapped_fault::recover(info, context) {
        return;
    }
    become_reporter();
    let (info, context) = (std::ptr::from_ref(info).cast(), std::ptr::from_ref(context).cast());
    // SAFETY: only the reporter uses that stack.
    unsafe { arch::continue_on_stack(info, context, report, (&raw mut REPORT_STACK).add(1).cast()) }
}
