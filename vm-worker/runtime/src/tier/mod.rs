//! Tiered execution: when a method is compiled, at which level, and when its code is given up.

mod backlog;
mod compile;
pub mod control;
mod counters;
pub mod directives;
mod log;
mod policy;
mod queue;
mod state;
mod switches;
mod thresholds;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

pub use compile::sweep;
pub(crate) use counters::Counters;
use queue::BROKER;
pub use queue::{UnfinishedTask, total_time, unfinished_tasks};
pub(crate) use state::{MethodState, forget_dead_classes};
use vm_classfile::Bci;
pub use vm_compiler::level::{CompilerKind, Level, PerCompiler};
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

static TIERS: Tiers = Tiers {
    is_on: AtomicBool::new(false),
    is_past_quiet_start: AtomicBool::new(false),
    expects_redefinition: AtomicBool::new(false),
    invocation_mask: AtomicU32::new(MAX_INTERPRETER_MASK),
    back_edge_mask: AtomicU32::new(MAX_INTERPRETER_MASK),
};

/// What every counter's event reads, so none of it takes a lock.
struct Tiers {
    is_on: AtomicBool,
    is_past_quiet_start: AtomicBool,
    expects_redefinition: AtomicBool,
    invocation_mask: AtomicU32,
    back_edge_mask: AtomicU32,
}

/// The library's start-up is always interpreted: nothing in it gets hot.
pub(crate) fn start() {
    if !flags::USE_COMPILER.get() {
        return;
    }
    let mask =
        |log: i64| ((1_u32 << log) - 1).min(if flags::STRESS_TIERS.get() { STRESS_MASK } else { MAX_INTERPRETER_MASK });
    let invocations = if flags::USE_INTERPRETER.get() { mask(flags::TIER0_INVOKE_NOTIFY_FREQ_LOG.get()) } else { 0 };
    TIERS.invocation_mask.store(invocations, Relaxed);
    TIERS.back_edge_mask.store(mask(flags::TIER0_BACKEDGE_NOTIFY_FREQ_LOG.get()), Relaxed);
    if flags::WHITE_BOX_API.get() {
        crate::jit::calls::make_stubs();
    }
    TIERS.is_on.store(true, Relaxed);
}

/// A frame below level 4 leaves invalid code only at a back edge, so from now on such code inlines nothing. The thread
/// is `None` before the VM boots.
pub fn expect_redefinition(thread: Option<&Thread>) {
    if !TIERS.expects_redefinition.swap(true, Relaxed)
        && let Some(thread) = thread
    {
        let mut inlining = crate::jit::code::all();
        inlining.retain(|code| code.level < Level::Optimized);
        crate::jit::dependencies::invalidate(thread, &inlining);
    }
}

fn is_redefinition_expected() -> bool {
    TIERS.expects_redefinition.load(Relaxed)
}

/// The interpreter reports a counter when it has none of these bits.
#[inline(always)]
pub(crate) fn invocation_mask() -> u32 {
    TIERS.invocation_mask.load(Relaxed)
}

#[inline(always)]
pub(crate) fn back_edge_mask() -> u32 {
    TIERS.back_edge_mask.load(Relaxed)
}

fn is_too_early() -> bool {
    if TIERS.is_past_quiet_start.load(Relaxed) || !flags::BACKGROUND_COMPILATION.get() {
        return false;
    }
    let is_early = process::uptime() < QUIET_START;
    TIERS.is_past_quiet_start.store(!is_early, Relaxed);
    is_early
}

/// The method's invocation counter is due. With `-Xbatch` this waits for the compilation that it starts.
pub(crate) fn invocation_event(thread: &Thread, method: MethodRef) {
    if TIERS.is_on.load(Relaxed)
        && !is_too_early()
        && !method.must_be_interpreted()
        && let Some(level) = policy::level_for_calls(method)
    {
        BROKER.submit(thread, method, level, None);
    }
}

/// The back-edge counter is due in code of this level. Returns the entry of better code for the loop, if there is any,
/// which stays valid until the next safepoint.
pub(crate) fn back_edge_event(thread: &Thread, method: MethodRef, bci: Bci, level: Level) -> Option<usize> {
    if !TIERS.is_on.load(Relaxed) || method.must_be_interpreted() {
        return None;
    }
    if let Some(next) = policy::level_for_loop(method, bci, level) {
        BROKER.submit(thread, method, next, Some(bci));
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
    if code.level == Level::Optimized && code.is_in_use() {
        state.recompilations += 1;
    }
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
    if code.level < Level::Optimized && code.exits_taken.fetch_add(1, Relaxed) < TOLERATED_EXITS {
        return;
    }
    let mut state = method.tier.lock();
    let installed = state.all_code().find(|installed| installed.id == code.id);
    if let Some(installed) = installed {
        log::exit(code, culprit, bci, exit.reason);
        state.remove(&installed);
        if code.level == Level::Optimized {
            state.recompilations += 1;
            state.failed_speculations += 1;
            // The interpreter keeps no profile, so level 3 must see the new behaviour first.
            state.restart_profiling(&method);
        }
    }
}
