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

use super::state::{Counts, State};
use super::{control, queue};
use crate::{Method, MethodRef, flags};

const COUNTER_HALF_LIFE: Duration = Duration::from_secs(30);

pub(super) static STRESS_SEED: LazyLock<u64> = LazyLock::new(|| {
    if flags::STRESS_SEED.is_default() {
        flags::STRESS_SEED.set(i64::from(RandomState::new().hash_one(0) as u32));
    }
    flags::STRESS_SEED.get() as u64
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trigger {
    Calls,
    Loop,
}

/// `None` if the method is to stay as it is.
pub(super) fn level_for_calls(method: MethodRef) -> Option<u8> {
    let mut state = method.tier.lock();
    let current = state.level();
    if state.is_queued {
        return None;
    }
    decay(&method, &mut state);
    let mut next = transition(&method, &state, current, Trigger::Calls);
    // Code for the whole method follows its loop's, or every call would start in slower code.
    let osr_level =
        state.best_osr_code().map_or(0, |code| code.level).min(transition(&method, &state, current, Trigger::Loop));
    if osr_level < 4 || current != 3 || profiled_counts(&method, &state).invocations > 0 {
        next = next.max(osr_level);
    }
    drop(state);
    Some(next).filter(|&next| next != current).and_then(|next| possible_level(method, next, current, false))
}

pub(super) fn level_for_loop(method: MethodRef, bci: Bci, running: u8) -> Option<u8> {
    let state = method.tier.lock();
    if state.is_queued || !flags::USE_ON_STACK_REPLACEMENT.get() {
        return None;
    }
    let current = running.max(state.osr_code(bci).map_or(0, |code| code.level));
    let next = transition(&method, &state, current, Trigger::Loop);
    drop(state);
    Some(next).filter(|&next| next > current).and_then(|next| possible_level(method, next, current, true))
}

fn possible_level(method: MethodRef, wanted: u8, current: u8, is_osr: bool) -> Option<u8> {
    let fallback = (wanted == 4 && flags::TIERED_COMPILATION.get()).then_some(1);
    [wanted]
        .into_iter()
        .chain(fallback)
        .find(|&level| level != current && control::is_compilable(method, Some(level), is_osr))
}

fn decay(method: &Method, state: &mut State) {
    if flags::USE_COUNTER_DECAY.get() && state.level() == 0 && state.profiling_since.is_none() {
        let idle = state.last_event.replace(Instant::now()).map_or(Duration::ZERO, |last| last.elapsed());
        let halvings = (idle.as_secs() / COUNTER_HALF_LIFE.as_secs()).min(31);
        method.counters().invocations.store(method.counters().invocations.load(Relaxed) >> halvings, Relaxed);
    }
}

fn transition(method: &Method, state: &State, current: u8, trigger: Trigger) -> u8 {
    let ceiling = flags::TIERED_STOP_AT_LEVEL.get() as u8;
    // A class initializer runs once, so only its loops are worth compiling.
    let is_forced = !flags::USE_INTERPRETER.get() && trigger == Trigger::Calls && method.name() != "<clinit>";
    let is_warm = || is_forced || is_hot(Counts::of(method), 3, trigger);
    let is_congested = |limit: i64| queue::load(4) > limit as f64;
    let next = match current {
        1 | 4 => current,
        _ if flags::STRESS_TIERS.get() => return random_level(method, current, ceiling),
        _ if !flags::TIERED_COMPILATION.get() => {
            return if is_forced || is_hot(Counts::of(method), 4, trigger) { 4 } else { current };
        }
        _ if is_trivial(method) => 1,
        _ if is_profiled(method, state, trigger) => 4,
        0 if is_warm() && is_congested(flags::TIER3_DELAY_ON.get()) => 2,
        0 if is_warm() => 3,
        2 if is_warm() && !is_congested(flags::TIER3_DELAY_OFF.get()) => 3,
        _ => current,
    };
    next.min(ceiling.max(current))
}

pub(super) fn is_profiled(method: &Method, state: &State, trigger: Trigger) -> bool {
    state.is_profiled || (state.profiling_since.is_some() && is_hot(profiled_counts(method, state), 4, trigger))
}

fn profiled_counts(method: &Method, state: &State) -> Counts {
    state.profiling_since.map_or_else(Counts::default, |start| Counts::of(method).since(start))
}

/// The thresholds rise with the length of the level's queue.
fn is_hot(counts: Counts, level: u8, trigger: Trigger) -> bool {
    let [invocations, fewest_invocations, total, back_edges, feedback] = match level {
        3 => [
            &flags::TIER3_INVOCATION_THRESHOLD,
            &flags::TIER3_MIN_INVOCATION_THRESHOLD,
            &flags::TIER3_COMPILE_THRESHOLD,
            &flags::TIER3_BACK_EDGE_THRESHOLD,
            &flags::TIER3_LOAD_FEEDBACK,
        ],
        _ => [
            &flags::TIER4_INVOCATION_THRESHOLD,
            &flags::TIER4_MIN_INVOCATION_THRESHOLD,
            &flags::TIER4_COMPILE_THRESHOLD,
            &flags::TIER4_BACK_EDGE_THRESHOLD,
            &flags::TIER4_LOAD_FEEDBACK,
        ],
    }
    .map(|flag| flag.get() as f64);
    let scale = 1.0 + queue::load(level) / feedback.max(1.0);
    let reaches = |count: u64, threshold: f64| count as f64 >= threshold * scale;
    match trigger {
        Trigger::Loop => reaches(counts.back_edges.into(), back_edges),
        Trigger::Calls => {
            let calls = counts.invocations.into();
            reaches(calls, invocations) || (reaches(calls, fewest_invocations) && reaches(counts.total(), total))
        }
    }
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

fn random_level(method: &Method, current: u8, ceiling: u8) -> u8 {
    const CHOICES: [u8; 8] = [0, 0, 1, 2, 3, 3, 4, 4];
    CHOICES[stress_draw(method) as usize % CHOICES.len()].min(ceiling).max(current)
}
