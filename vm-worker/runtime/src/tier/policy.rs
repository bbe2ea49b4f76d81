//! Chooses a method's next level from its counters, as JDK 17's policy does.
//!
//! The usual path is 0, 3, 4. A trivial method goes to 1, and so does one that level 4 has refused. Level 2 stands in for
//! level 3 while level 4's queue is long, since profiled code is slow to wait in.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rustc_hash::FxBuildHasher;
use vm_classfile::Bci;
use vm_classfile::bytecode::Instruction;
use vm_compiler::level::CompilerKind::{Baseline, Optimizing};
use vm_compiler::level::Level::{Counted, Interpreted, Optimized, Plain, Profiled};
use vm_compiler::level::{CompilerKind, Level};

use super::queue::BROKER;
use super::state::State;
use super::thresholds::{Thresholds, Trigger};
use super::{control, eligibility};
use crate::metadata::counters::Counts;
use crate::{Method, MethodRef, flags};

const COUNTER_HALF_LIFE: Duration = Duration::from_secs(30);

pub(super) static STRESS_SEED: LazyLock<u64> = LazyLock::new(|| {
    if flags::STRESS_SEED.is_default() {
        flags::STRESS_SEED.set(i64::from(RandomState::new().hash_one(0) as u32));
    }
    flags::STRESS_SEED.get() as u64
});

/// `None` if the method is to stay as it is.
pub(super) fn level_for_calls(method: MethodRef) -> Option<Level> {
    if eligibility::is_known_to_be_excluded(method) {
        return None;
    }
    let mut state = method.tier_state();
    let current = state.level();
    if state.is_queued {
        return None;
    }
    decay(&method, &mut state);
    let mut next = transition(&method, &state, current, Trigger::Calls);
    // Code for the whole method follows its loop's, or every call would start in slower code.
    let best_osr_level = state.best_osr_code().map_or(Interpreted, |code| code.level);
    let osr_level = best_osr_level.min(transition(&method, &state, current, Trigger::Loop));
    let awaits_profiled_call = current == Profiled && profiled_counts(&method, &state).invocations == 0;
    if osr_level < Optimized || !awaits_profiled_call {
        next = next.max(osr_level);
    }
    drop(state);
    if next == current { None } else { possible_level(method, next, current, false) }
}

pub(super) fn level_for_loop(method: MethodRef, bci: Bci, running: Level) -> Option<Level> {
    if !flags::USE_ON_STACK_REPLACEMENT.get() || eligibility::is_known_to_be_excluded(method) {
        return None;
    }
    let state = method.tier_state();
    if state.is_queued {
        return None;
    }
    let current = running.max(state.osr_code(bci).map_or(Interpreted, |code| code.level));
    let next = transition(&method, &state, current, Trigger::Loop);
    drop(state);
    if next > current { possible_level(method, next, current, true) } else { None }
}

fn possible_level(method: MethodRef, wanted: Level, current: Level, is_osr: bool) -> Option<Level> {
    if control::is_compilable(method, wanted, is_osr) {
        return Some(wanted);
    }
    let falls_back = wanted == Optimized && current != Plain && flags::TIERED_COMPILATION.get();
    (falls_back && control::is_compilable(method, Plain, is_osr)).then_some(Plain)
}

fn decay(method: &Method, state: &mut State) {
    if flags::USE_COUNTER_DECAY.get() && state.level() == Interpreted && state.profiling_since.is_none() {
        let now = Instant::now();
        let idle = state.last_event.replace(now).map_or(Duration::ZERO, |last| now - last);
        let halvings = (idle.as_secs() / COUNTER_HALF_LIFE.as_secs()).min(31);
        method.counters().invocations.store(method.counters().invocations.load(Relaxed) >> halvings, Relaxed);
    }
}

pub(super) fn highest_level() -> Level {
    Level::from_number(flags::TIERED_STOP_AT_LEVEL.get()).expect("the flag's range is that of the levels")
}

fn transition(method: &Method, state: &State, current: Level, trigger: Trigger) -> Level {
    // A class initializer runs once, so only its loops are worth compiling.
    let is_forced = !flags::USE_INTERPRETER.get() && trigger == Trigger::Calls && method.name() != "<clinit>";
    let is_due = |compiler| is_forced || is_hot(Counts::of(method), compiler, trigger);
    let is_congested = |limit: i64| BROKER.load(Optimizing) > limit as f64;
    let next = match current {
        Plain | Optimized => current,
        _ if flags::STRESS_TIERS.get() => random_level(method).max(current),
        _ if !flags::TIERED_COMPILATION.get() => return if is_due(Optimizing) { Optimized } else { current },
        _ if is_trivial(method) => Plain,
        _ if is_profiled(method, state, trigger) => Optimized,
        Interpreted if is_due(Baseline) && is_congested(flags::TIER3_DELAY_ON.get()) => Counted,
        Interpreted if is_due(Baseline) => Profiled,
        Counted if is_due(Baseline) && !is_congested(flags::TIER3_DELAY_OFF.get()) => Profiled,
        _ => current,
    };
    next.min(highest_level().max(current))
}

pub(super) fn is_profiled(method: &Method, state: &State, trigger: Trigger) -> bool {
    state.is_profiled
        || (state.profiling_since.is_some() && is_hot(profiled_counts(method, state), Optimizing, trigger))
}

fn profiled_counts(method: &Method, state: &State) -> Counts {
    state.profiling_since.map_or_else(Counts::default, |start| Counts::of(method).since(start))
}

fn is_hot(counts: Counts, compiler: CompilerKind, trigger: Trigger) -> bool {
    Thresholds::of(compiler).are_reached(counts, trigger, BROKER.load(compiler))
}

/// A getter, a setter or a method that returns a constant: a profile has nothing to say about it.
fn is_trivial(method: &Method) -> bool {
    use Instruction::*;
    let Some(code) = method.code().filter(|code| code.bytes.len() <= 6) else { return false };
    let instructions: Vec<Instruction> = code.instructions().map_while(|step| Some(step.ok()?.1)).collect();
    match instructions[..] {
        [Load(_, 0), GetField(_), Return(_)] => method.argument_slots == 1,
        [Load(_, 0), Load(_, 1), PutField(_), Return(None)] => !method.is_static(),
        [Push(_) | LoadConstant(_), Return(_)] => true,
        _ => false,
    }
}

/// The same seed gives the same choice at the same count.
pub(super) fn stress_draw(method: &Method) -> u64 {
    let key = (*STRESS_SEED, method.holder.file.name.as_str(), method.name().as_str(), Counts::of(method).total());
    FxBuildHasher.hash_one(FxBuildHasher.hash_one(key)) >> 16
}

fn random_level(method: &Method) -> Level {
    const CHOICES: [Level; 8] = [Interpreted, Interpreted, Plain, Counted, Profiled, Profiled, Optimized, Optimized];
    CHOICES[stress_draw(method) as usize % CHOICES.len()]
}
