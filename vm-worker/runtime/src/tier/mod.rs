//! Tiered execution: when a method is compiled, at which level, and when its code is given up.

mod compile;
pub mod control;
mod counters;
pub mod directives;
mod log;
mod policy;
mod queue;
mod state;
mod switches;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

pub(crate) use compile::code_was_freed;
pub use compile::{sweep, total_time};
pub(crate) use counters::Counters;
pub use queue::{UnfinishedTask, unfinished_tasks};
pub(crate) use state::{MethodState, forget_dead_classes};
use vm_classfile::Bci;
use vm_compiler::output::{Exit, Reason};

use crate::jit::code::Code;
use crate::{MethodRef, Thread, flags, process};

/// The interpreter polls at its notifications, so they come at least this often.
const MAX_INTERPRETER_MASK: u32 = 1023;
const STRESS_MASK: u32 = 15;
/// Compiling costs as much as hundreds of exits, so code that assumes nothing takes this many before it is replaced.
const TOLERATED_EXITS: u32 = 64;
/// Many forked tests end sooner than this, and starting a compiler for their calls would add a tenth to their cost.
pub(crate) const QUIET_START: Duration = Duration::from_millis(20);

static IS_ON: AtomicBool = AtomicBool::new(false);
static EXPECTS_REDEFINITION: AtomicBool = AtomicBool::new(false);
static INVOCATION_MASK: AtomicU32 = AtomicU32::new(MAX_INTERPRETER_MASK);
static BACK_EDGE_MASK: AtomicU32 = AtomicU32::new(MAX_INTERPRETER_MASK);

/// The library's start-up is always interpreted: nothing in it gets hot.
pub(crate) fn start() {
    if !flags::USE_COMPILER.get() {
        return;
    }
    let mask =
        |log: i64| ((1_u32 << log) - 1).min(if flags::STRESS_TIERS.get() { STRESS_MASK } else { MAX_INTERPRETER_MASK });
    let invocations = if flags::USE_INTERPRETER.get() { mask(flags::TIER0_INVOKE_NOTIFY_FREQ_LOG.get()) } else { 0 };
    INVOCATION_MASK.store(invocations, Relaxed);
    BACK_EDGE_MASK.store(mask(flags::TIER0_BACKEDGE_NOTIFY_FREQ_LOG.get()), Relaxed);
    if flags::WHITE_BOX_API.get() {
        crate::jit::calls::make_stubs();
    }
    IS_ON.store(true, Relaxed);
}

/// A frame below level 4 leaves invalid code only at a back edge, so from now on such code inlines nothing. The thread
/// is `None` before the VM boots.
pub fn expect_redefinition(thread: Option<&Thread>) {
    if !EXPECTS_REDEFINITION.swap(true, Relaxed)
        && let Some(thread) = thread.filter(|_| crate::jit::cache::is_mapped())
    {
        let mut inlining = crate::jit::code::all();
        inlining.retain(|code| code.level < 4);
        crate::jit::dependencies::invalidate(thread, &inlining);
    }
}

/// The interpreter reports a counter when it has none of these bits.
#[inline(always)]
pub(crate) fn invocation_mask() -> u32 {
    INVOCATION_MASK.load(Relaxed)
}

#[inline(always)]
pub(crate) fn back_edge_mask() -> u32 {
    BACK_EDGE_MASK.load(Relaxed)
}

fn is_too_early() -> bool {
    static HAS_PASSED: AtomicBool = AtomicBool::new(false);
    if HAS_PASSED.load(Relaxed) || !flags::BACKGROUND_COMPILATION.get() {
        return false;
    }
    let is_early = process::uptime() < QUIET_START;
    HAS_PASSED.store(!is_early, Relaxed);
    is_early
}

/// The method's invocation counter is due. With `-Xbatch` this waits for the compilation that it starts.
pub(crate) fn invocation_event(thread: &Thread, method: MethodRef) {
    if IS_ON.load(Relaxed)
        && !is_too_early()
        && !method.must_be_interpreted()
        && let Some(level) = policy::level_for_calls(method)
    {
        queue::submit(thread, method, level, None);
    }
}

/// The back-edge counter is due in code of this level. Returns the entry of better code for the loop, if there is any,
/// which stays valid until the next safepoint.
pub(crate) fn back_edge_event(thread: &Thread, method: MethodRef, bci: Bci, level: u8) -> Option<usize> {
    if !IS_ON.load(Relaxed) || method.must_be_interpreted() {
        return None;
    }
    if let Some(next) = policy::level_for_loop(method, bci, level) {
        queue::submit(thread, method, next, Some(bci));
    }
    invocation_event(thread, method);
    method.tier.peek(|state| state.osr_code(bci).filter(|code| code.level > level).map(|code| code.start))
}

/// Stops new calls from entering the code. Frames that run it go on.
pub(crate) fn retire(code: &Arc<Code>) {
    code.method.tier.lock().remove(code);
}

/// Retires code that has become wrong. That counts toward `PerMethodRecompilationCutoff`.
pub(crate) fn retire_invalid(code: &Arc<Code>) {
    let mut state = code.method.tier.lock();
    state.recompilations += u32::from(code.level == 4 && code.is_in_use());
    state.remove(code);
}

/// Counts the exit against the speculation, and retires the code if it would keep taking it.
pub(crate) fn exit_taken(code: &Code, exit: &Exit, is_throwing: bool) {
    let method = code.method;
    match exit.reason {
        Reason::Invalidated | Reason::Rare => return,
        Reason::Exception if !is_throwing => return,
        // The interpreter enters the loop's new code at its next back edge.
        Reason::Promote => {
            method.counters().back_edges.fetch_or(back_edge_mask(), Relaxed);
            return;
        }
        _ => {}
    }
    let (culprit, bci) = code.place_of(exit);
    let mut counts = culprit.tier.lock();
    let count = counts.exits.entry((bci as Bci, exit.reason)).or_default();
    *count = count.saturating_add(1);
    drop(counts);
    if code.level < 4 && code.exits_taken.fetch_add(1, Relaxed) < TOLERATED_EXITS {
        return;
    }
    let mut state = method.tier.lock();
    let installed = state.all_code().find(|installed| installed.id == code.id);
    if let Some(installed) = installed {
        log::exit(code, culprit, bci, exit.reason);
        state.remove(&installed);
        if code.level == 4 {
            state.recompilations += 1;
            state.failed_speculations += 1;
            // The interpreter keeps no profile, so level 3 must see the new behaviour first.
            state.restart_profiling(&method);
        }
    }
}
