//! What the tiers keep about one method.

use std::sync::atomic::Ordering::Release;
use std::sync::{Arc, Weak};
use std::time::Instant;
use vm_compiler::abi::RuntimeCall;

use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;
use vm_classfile::Bci;
use vm_compiler::level::{CompilerKind, Level, PerCompiler};
use vm_compiler::output::Reason;
use vm_compiler::profile::Profile;
use vm_compiler::vm::ClassId;

use super::log;
use crate::arch::adapter;
use crate::code::Code;
use crate::metadata::counters::Counts;
use crate::{Class, Meta, Method, MethodRef};

/// So many failures of a check have their stack traces, which is enough to find the cause of any.
const FAST_THROW_THRESHOLD: u32 = 1000;

static PROFILES: Mutex<Vec<Weak<Profile>>> = Mutex::new(Vec::new());

/// Takes the classes that are being unloaded out of every profile.
pub(crate) fn forget_dead_classes() {
    // SAFETY: the classes are freed only after this.
    let is_alive = |class: ClassId| unsafe { Meta::<Class>::at(class.0) }.owner.is_alive();
    PROFILES.lock().retain(|profile| {
        let Some(profile) = profile.upgrade() else { return false };
        profile.retain_classes(is_alive);
        true
    });
}

/// What a compiler will not compile of a method.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Refusal {
    #[default]
    Nothing,
    Loops,
    Everything,
}

#[derive(Default)]
pub(crate) struct State {
    pub(super) code: Option<Arc<Code>>,
    /// At most one for each loop.
    pub(super) osr_codes: Vec<Arc<Code>>,
    pub(super) is_queued: bool,
    refusals: PerCompiler<Refusal>,
    /// Level 3 code holds its address, so it is reset but never replaced.
    pub profile: Option<Arc<Profile>>,
    /// The counters when level 3 code began to fill the profile.
    pub(super) profiling_since: Option<Counts>,
    /// The profile is to be taken as complete.
    pub(super) is_profiled: bool,
    /// By the method in which the exit lies, wherever that was inlined.
    pub exits: FxHashMap<(Bci, Reason), u32>,
    /// How often each check has failed in compiled code, wherever that was inlined.
    pub(super) failed_checks: FxHashMap<(Bci, RuntimeCall), u32>,
    /// How often level 4 code was given up, and how often for an exit of its own.
    pub(super) recompilations: u32,
    pub(super) failed_speculations: u32,
    /// A compile command has been found to exclude it.
    pub(super) is_excluded: bool,
    pub(super) must_inline: bool,
    pub(super) must_not_inline: bool,
    pub(super) last_event: Option<Instant>,
}

impl Method {
    /// Nothing reaches a safepoint under the lock.
    pub(crate) fn tier_state(&self) -> MutexGuard<'_, State> {
        let state = self.tier_slot.get_or_init(|| Box::new(Mutex::<State>::default()));
        state.downcast_ref::<Mutex<State>>().expect("only the tiers fill the slot").lock()
    }

    /// `None` for a method that has no state yet.
    pub(crate) fn read_tier_state<R>(&self, read: impl FnOnce(&State) -> Option<R>) -> Option<R> {
        self.tier_slot.get()?;
        read(&self.tier_state())
    }
}

impl State {
    pub fn throws_fast(&self, bci: Bci, call: RuntimeCall) -> bool {
        self.failed_checks.get(&(bci, call)).is_some_and(|&count| count >= FAST_THROW_THRESHOLD)
    }

    pub(super) fn level(&self) -> Level {
        self.code.as_ref().map_or(Level::Interpreted, |code| code.level)
    }

    pub(super) fn osr_code(&self, bci: Bci) -> Option<&Arc<Code>> {
        self.osr_codes.iter().find(|code| code.osr_bci == Some(bci))
    }

    pub(super) fn best_osr_code(&self) -> Option<&Arc<Code>> {
        self.osr_codes.iter().max_by_key(|code| code.level)
    }

    pub(super) fn all_code(&self) -> impl Iterator<Item = Arc<Code>> {
        self.code.iter().chain(&self.osr_codes).cloned()
    }

    pub(super) fn is_refused(&self, compiler: CompilerKind, is_osr: bool) -> bool {
        self.refusals[compiler] >= if is_osr { Refusal::Loops } else { Refusal::Everything }
    }

    pub(super) fn refuse(&mut self, compiler: CompilerKind, is_osr: bool) {
        let refusal = if is_osr { Refusal::Loops } else { Refusal::Everything };
        self.refusals[compiler] = self.refusals[compiler].max(refusal);
    }

    pub fn ensure_profile(&mut self, method: &Method) -> Arc<Profile> {
        let create = || {
            let profile = Arc::new(Profile::new(method.code().expect("a profiled method has code")));
            PROFILES.lock().push(Arc::downgrade(&profile));
            profile
        };
        self.profile.get_or_insert_with(create).clone()
    }

    pub(super) fn restart_profiling(&mut self, method: &Method) {
        let runs_profiled_code = self.all_code().any(|code| code.level == Level::Profiled);
        self.profiling_since = runs_profiled_code.then(|| Counts::of(method));
        self.is_profiled = false;
    }

    /// Forgets all but the code, and the inlining that WhiteBox has demanded.
    pub(super) fn clear(&mut self, method: &Method) {
        method.counters().clear();
        if let Some(profile) = &self.profile {
            profile.reset();
        }
        self.restart_profiling(method);
        self.refusals = PerCompiler::default();
        self.exits.clear();
        self.failed_checks.clear();
        (self.recompilations, self.failed_speculations) = (0, 0);
    }

    /// Calls enter the code from now on, and the code that it replaces is retired.
    pub(super) fn install(&mut self, code: &Arc<Code>) {
        let replaced = self.all_code().find(|old| old.osr_bci == code.osr_bci);
        debug_assert!(code.is_in_use(), "retired code is never installed again");
        if let Some(old) = replaced {
            self.remove(&old);
        }
        if code.level == Level::Profiled {
            self.profiling_since.get_or_insert_with(|| Counts::of(&code.method));
        }
        if code.osr_bci.is_some() {
            return self.osr_codes.push(code.clone());
        }
        code.method.entry.store(code.start, Release);
        self.code = Some(code.clone());
    }

    pub(super) fn remove(&mut self, code: &Arc<Code>) {
        if self.code.take_if(|installed| Arc::ptr_eq(installed, code)).is_some() {
            code.method.entry.store(adapter::interpreter_adapter(), Release);
        }
        self.osr_codes.retain(|installed| !Arc::ptr_eq(installed, code));
        if code.mark_retired() {
            log::retired(code);
        }
    }
}

/// The code that calls enter, or the best of the method's OSR code.
pub fn code(method: MethodRef, is_osr: bool) -> Option<Arc<Code>> {
    method.read_tier_state(|state| if is_osr { state.best_osr_code().cloned() } else { state.code.clone() })
}
