//! Gives code up: because it has become wrong, or because it keeps leaving to the interpreter.

use crate::stack::{self, JavaFrame};
use crate::{Thread, flags};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use vm_compiler::abi::RuntimeCall;

use vm_classfile::Bci;
use vm_compiler::level::Level;
use vm_compiler::output::{Exit, Reason};

use super::log;
use crate::code::Code;
use crate::tiering;

/// Compiling costs as much as hundreds of exits, so code that assumes nothing takes this many before it is replaced.
const TOLERATED_EXITS: u32 = 64;

/// Stops new calls from entering the code. Frames that run it go on.
pub(crate) fn retire(code: &Arc<Code>) {
    code.method.tier_state().remove(code);
}

/// Retires code that has become wrong. That counts toward `PerMethodRecompilationCutoff`.
pub(crate) fn retire_invalid(code: &Arc<Code>) {
    let mut state = code.method.tier_state();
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
            method.counters().back_edges.fetch_or(tiering::back_edge_mask(), Relaxed);
            return;
        }
        _ => {}
    }
    let (culprit, bci) = code.place_of(exit);
    let mut counts = culprit.tier_state();
    let count = counts.exits.entry((bci as Bci, exit.reason)).or_default();
    *count = count.saturating_add(1);
    drop(counts);
    if code.level < Level::Optimized && code.exits_taken.fetch_add(1, Relaxed) < TOLERATED_EXITS {
        return;
    }
    let mut state = method.tier_state();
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

/// Counts a check that has failed in the newest frame. Level 4 code that could now throw faster is compiled again.
pub(crate) fn check_failed(thread: &Thread, call: RuntimeCall) {
    if !flags::OMIT_STACK_TRACE_IN_FAST_THROW.get() {
        return;
    }
    let frame = stack::compiled_frames(thread).next().expect("compiled code has called the runtime");
    let Some(JavaFrame { method, bci, .. }) = frame.java_frames().next() else { return };
    let mut counts = method.tier_state();
    let count = counts.failed_checks.entry((bci, call)).or_default();
    *count = count.saturating_add(1);
    let throws_fast = counts.throws_fast(bci, call);
    drop(counts);
    if throws_fast && frame.code.level == Level::Optimized {
        let mut state = frame.code.method.tier_state();
        let installed = state.all_code().find(|installed| installed.id == frame.code.id);
        if let Some(installed) = installed {
            state.remove(&installed);
            state.recompilations += 1;
        }
        // A loop that catches the exception would otherwise stay in this code.
        frame.ask_to_leave();
    }
}
