//! A fault in a mapped file that has been truncated, or whose disk is full, becomes an `InternalError`.
//!
//! The access is skipped, and the thread throws when its native method returns or at its next poll.

use vm_runtime::Thread;

use crate::arch::access::Access;

/// Below this lie the VM's own regions, of which the code cache is a mapped file too.
const FIRST_USER_ADDRESS: usize = 1 << 32;

/// Returns whether the thread can go on from the changed context.
pub(super) fn recover(info: &libc::siginfo_t, context: &mut libc::ucontext_t) -> bool {
    // SAFETY: the kernel gives an address with that code.
    let is_past_the_file = info.si_signo == libc::SIGBUS
        && info.si_code == libc::BUS_ADRERR
        && unsafe { info.si_addr() }.addr() >= FIRST_USER_ADDRESS;
    if !is_past_the_file || Thread::with_current(Thread::runs_java_now) != Some(true) {
        return false;
    }
    let Some(access) = Access::faulting(context) else { return false };
    access.skip(context);
    Thread::with_current(Thread::note_fault);
    true
}
