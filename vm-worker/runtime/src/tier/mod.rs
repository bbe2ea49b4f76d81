//! Tiered execution: when a method is compiled, at which level, and when its code is given up.

mod backlog;
mod compile;
pub mod control;
pub mod directives;
pub(crate) mod eligibility;
mod log;
mod policy;
pub(crate) mod queue;
pub(crate) mod retirement;
pub(crate) mod state;
mod switches;
mod task;
mod thresholds;
mod workers;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use queue::BROKER;
pub use queue::{total_time, unfinished_tasks};
pub use task::UnfinishedTask;
use vm_classfile::Bci;
pub use vm_compiler::level::{CompilerKind, Level, PerCompiler};

use crate::jit::{calls, dependencies};
use crate::tiering::Tiers;
use crate::{Class, MethodRef, Thread, flags, process, tiering};

const STRESS_MASK: u32 = 15;
/// Many forked tests end sooner than this, and starting a compiler for their calls would add a tenth to their cost.
pub(crate) const QUIET_START: Duration = Duration::from_millis(20);

pub(crate) static TIERS: TieredCompilation =
    TieredCompilation { is_on: AtomicBool::new(false), is_past_quiet_start: AtomicBool::new(false) };

/// What every counter's event reads, so none of it takes a lock.
pub(crate) struct TieredCompilation {
    is_on: AtomicBool,
    is_past_quiet_start: AtomicBool,
}

/// The library's start-up is always interpreted: nothing in it gets hot.
pub(crate) fn start() {
    if !flags::USE_COMPILER.get() {
        return;
    }
    let widest = if flags::STRESS_TIERS.get() { STRESS_MASK } else { tiering::MAX_INTERPRETER_MASK };
    let mask = |log: i64| ((1_u32 << log) - 1).min(widest);
    let invocations = if flags::USE_INTERPRETER.get() { mask(flags::TIER0_INVOKE_NOTIFY_FREQ_LOG.get()) } else { 0 };
    tiering::set_masks(invocations, mask(flags::TIER0_BACKEDGE_NOTIFY_FREQ_LOG.get()));
    if flags::WHITE_BOX_API.get() {
        calls::make_stubs();
    }
    TIERS.is_on.store(true, Relaxed);
}

impl TieredCompilation {
    fn is_too_early(&self) -> bool {
        if self.is_past_quiet_start.load(Relaxed) || !flags::BACKGROUND_COMPILATION.get() {
            return false;
        }
        let is_early = process::uptime() < QUIET_START;
        self.is_past_quiet_start.store(!is_early, Relaxed);
        is_early
    }
}

impl Tiers for TieredCompilation {
    fn invocation_event(&self, thread: &Thread, method: MethodRef) {
        if self.is_on.load(Relaxed)
            && !self.is_too_early()
            && !method.must_be_interpreted()
            && let Some(level) = policy::level_for_calls(method)
        {
            BROKER.submit(thread, method, level, None);
        }
    }

    fn back_edge_event(&self, thread: &Thread, method: MethodRef, bci: Bci, level: Level) -> Option<usize> {
        if !self.is_on.load(Relaxed) || method.must_be_interpreted() {
            return None;
        }
        if let Some(next) = policy::level_for_loop(method, bci, level) {
            BROKER.submit(thread, method, next, Some(bci));
        }
        self.invocation_event(thread, method);
        method.read_tier_state(|state| state.osr_code(bci).filter(|code| code.level > level).map(|code| code.start))
    }

    fn add_class(&self, thread: &Thread, class: &Class) {
        dependencies::add_class(thread, class);
    }
}
