//! What may be compiled or inlined, by the flags, the compile commands and the directives.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use vm_classfile::bytecode::op::RETURN;
use vm_compiler::level::Level;
use vm_options::Directives;

use super::directives::Settings;
use super::{directives, log};
use crate::library::threads;
use crate::{MethodRef, flags, process};

const HUGE_METHOD_BYTES: usize = 8000;

pub(super) fn commands(method: MethodRef) -> Directives {
    process::options().compile_commands.for_method(&method.holder.name, method.name(), method.descriptor())
}

/// The answer is kept, since under `-Xcomp` each call of an excluded method asks again.
fn is_excluded_by_command(method: MethodRef) -> bool {
    if method.read_tier_state(|state| Some(state.is_excluded)) == Some(true) {
        return true;
    }
    let is_excluded = commands(method).excluded;
    method.tier_state().is_excluded = is_excluded;
    is_excluded
}

/// A quick answer for the policy, which an excluded method would otherwise run at each notification for ever.
pub(super) fn is_known_to_be_excluded(method: MethodRef) -> bool {
    method.read_tier_state(|state| Some(state.is_excluded)) == Some(true) && directives::are_absent()
}

pub fn is_compilable(method: MethodRef, level: Level, is_osr: bool) -> bool {
    if level == Level::Interpreted {
        return false;
    }
    let fits =
        |code: &vm_classfile::Code| code.bytes.len() <= HUGE_METHOD_BYTES || !flags::DONT_COMPILE_HUGE_METHODS.get();
    let cutoff = u32::try_from(flags::PER_METHOD_RECOMPILATION_CUTOFF.get()).unwrap_or(u32::MAX);
    let is_refused = method.read_tier_state(|state| {
        Some(state.is_refused(level.compiler(), is_osr) || (level == Level::Optimized && state.recompilations > cutoff))
    });
    method.code().is_some_and(fits)
        && is_refused != Some(true)
        && !threads::has_inspected_locals(&method)
        && !method.may_misuse_locks()
        && !directives::settings_for(&method, level.compiler())
            .is_excluded
            .unwrap_or_else(|| is_excluded_by_command(method))
}

pub(crate) fn forced_inlining(method: MethodRef, compilation: &Settings) -> Option<bool> {
    if threads::has_inspected_locals(&method) || method.may_misuse_locks() {
        return Some(false);
    }
    let demanded =
        method.read_tier_state(|state| (state.must_inline || state.must_not_inline).then_some(!state.must_not_inline));
    demanded.or_else(|| compilation.inlines(&method)).or_else(|| commands(method).inline)
}

/// A `blackhole` command that names any but an empty static method draws HotSpot's warning, once.
pub(crate) fn is_blackhole(method: MethodRef) -> bool {
    static WARNED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let requirement = match method.code() {
        _ if !commands(method).blackhole => return false,
        _ if method.result_kind().is_some() => "methods with void type",
        code if code.is_none_or(|code| code.bytes[..] != [RETURN]) || method.takes_lock() => "empty methods",
        _ if !method.is_static() => "static methods",
        _ => return true,
    };
    let name = format!("{}.{}{}", method.holder, method.name(), method.descriptor());
    if WARNED.lock().insert(name.clone()) {
        log::warn(&format!("Blackhole compile option only works for {requirement}: {name}"));
    }
    false
}
