//! Asks about and steers compilation from outside the policy, for WhiteBox.

use vm_classfile::Bci;
use vm_compiler::level::{CompilerKind, Level};

pub use super::eligibility::is_compilable;
use super::queue::BROKER;
pub use super::state::code;
use super::thresholds::Trigger;
use super::{policy, switches};
use crate::code::{Code, cache};
use crate::jit::dependencies;
use crate::stack::PhysicalFrame;
use crate::thread::safepoint;
use crate::{MethodRef, Thread, flags, stack};

pub fn is_queued(method: MethodRef) -> bool {
    method.read_tier_state(|state| Some(state.is_queued)).unwrap_or(false)
}

pub fn queue_length(compiler: CompilerKind) -> usize {
    BROKER.length(compiler)
}

/// Whether the thread's frame at this depth, counting no inlined ones, must leave its code when it is resumed.
pub fn is_frame_invalidated(thread: &Thread, depth: usize) -> bool {
    let frame = stack::physical_frames(thread).nth(depth);
    matches!(frame, Some(PhysicalFrame::Compiled(frame)) if frame.must_leave())
}

fn has_level(level: Level) -> bool {
    let lowest = if flags::TIERED_COMPILATION.get() { Level::Plain } else { Level::Optimized };
    flags::USE_COMPILER.get() && (lowest..=policy::highest_level()).contains(&level)
}

/// In a compilation of `caller`, if there is one.
pub fn has_intrinsic(method: MethodRef, caller: Option<MethodRef>, level: Level) -> bool {
    has_level(level)
        && method.holder.loader.is_boot()
        && vm_compiler::has_intrinsic(&method.holder.name, &method.info, &switches::switches_for(caller), level)
}

pub fn make_not_compilable(method: MethodRef, compiler: CompilerKind, is_osr: bool) {
    method.tier_state().refuse(compiler, is_osr);
}

/// Says whether the method is queued now, or has code of that level.
pub fn enqueue(thread: &Thread, method: MethodRef, level: Level, osr_bci: Option<Bci>) -> bool {
    if !has_level(level) || !method.holder.is_linked() || !is_compilable(method, level, osr_bci.is_some()) {
        return false;
    }
    // A complete profile needs no more recording.
    let is_needless = level == Level::Profiled
        && policy::highest_level() == Level::Optimized
        && policy::is_profiled(&method, &method.tier_state(), Trigger::Calls);
    let level = if is_needless { Level::Counted } else { level };
    let has_code = || method.tier_state().all_code().any(|code| code.osr_bci == osr_bci && code.level == level);
    if !has_code() {
        BROKER.submit(thread, method, level, osr_bci);
    }
    is_queued(method) || has_code()
}

/// Invalidates the method's OSR code, or else its own code and all code that has inlined it. Returns how many there were.
pub fn deoptimize_method(thread: &Thread, method: MethodRef, is_osr: bool) -> usize {
    let has_inlined =
        |code: &Code| code.scopes.iter().any(|scope| scope.caller.is_some() && scope.method.0 == method.address());
    let mut codes = cache::all();
    codes.retain(|code| {
        code.is_in_use() && (code.method == method && code.osr_bci.is_some() == is_osr || has_inlined(code))
    });
    dependencies::invalidate(thread, &codes);
    codes.len()
}

pub fn deoptimize_all(thread: &Thread) {
    dependencies::invalidate(thread, &cache::all());
}

/// Sends every thread's compiled frames to the interpreter, and with `retire` gives up their code. Returns how many
/// frames there were. A level 4 frame leaves when it is next resumed, and a lower one at its next back edge.
pub fn deoptimize_frames(thread: &Thread, retire: bool) -> usize {
    let mut running = Vec::new();
    safepoint::stop_the_world(thread, |world| {
        for frame in world.threads().flat_map(stack::compiled_frames) {
            frame.ask_to_leave();
            running.push(frame.code.id);
        }
    });
    if retire {
        dependencies::invalidate(
            thread,
            &cache::all().into_iter().filter(|code| running.contains(&code.id)).collect::<Vec<_>>(),
        );
    }
    running.len()
}

/// The method may go to level 4 without more profiling.
pub fn mark_profiled(method: MethodRef) {
    if method.code().is_some() {
        let mut state = method.tier_state();
        state.ensure_profile(&method);
        state.is_profiled = true;
    }
}

/// Resets the counters, the profile and the refusals.
pub fn clear_state(method: MethodRef) {
    method.tier_state().clear(&method);
}

/// Returns the earlier setting.
pub fn set_must_inline(method: MethodRef, must: bool) -> bool {
    std::mem::replace(&mut method.tier_state().must_inline, must)
}

/// Returns the earlier setting.
pub fn set_must_not_inline(method: MethodRef, must_not: bool) -> bool {
    std::mem::replace(&mut method.tier_state().must_not_inline, must_not)
}

/// While locked, nothing new is compiled and queued methods stay queued.
pub fn lock_compilation(is_locked: bool) {
    BROKER.set_locked(is_locked);
}

/// Empties the caches of call sites, and every class's cache of interface methods.
pub fn clear_inline_caches() {
    cache::clear_inline_caches();
    for class in crate::Loader::all().iter().flat_map(|loader| loader.defined_classes()) {
        for entry in &class.interface_cache {
            entry.store(0, std::sync::atomic::Ordering::Relaxed);
        }
    }
}
