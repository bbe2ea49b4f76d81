//! Breakpoints, and the fields that are watched.

use rustc_hash::FxHashSet;
use vm_classfile::Bci;
use vm_runtime::{ClassRef, FieldRef, MethodRef, Thread, debug};

use crate::abi::Call;
use crate::environment::{self, Environment};
use crate::error::{Error, Result, require};
use crate::events;

#[derive(Default)]
pub struct Traps {
    /// By the method's first version, so that one holds in a frame whose code a redefinition has left as it was.
    breakpoints: FxHashSet<(MethodRef, Bci)>,
    /// With whether it is for writes.
    watchpoints: FxHashSet<(FieldRef, bool)>,
}

impl Traps {
    pub fn has_breakpoint(&self, method: MethodRef, bci: Bci) -> bool {
        self.breakpoints.contains(&(method.first_version(), bci)) && !method.is_obsolete()
    }

    pub fn has_watchpoint(&self, field: FieldRef, is_write: bool) -> bool {
        self.watchpoints.contains(&(field, is_write))
    }

    pub fn has_watchpoints(&self) -> bool {
        !self.watchpoints.is_empty()
    }
}

pub fn subscribe() {
    vm_runtime::events::CLASSES_UNLOADED.subscribe(|_| {
        for environment in environment::all() {
            let mut traps = environment.traps.write();
            traps.breakpoints.retain(|(method, _)| method.holder.owner.is_alive());
            traps.watchpoints.retain(|(field, _)| field.holder.owner.is_alive());
        }
    });
}

fn key(method: MethodRef, location: i64) -> Result<(MethodRef, Bci)> {
    let mut starts = method.code().into_iter().flat_map(|code| code.instructions()).map_while(|it| Some(it.ok()?.0));
    let bci = if !method.is_obsolete() { starts.find(|&bci| i64::from(bci) == location) } else { None };
    Ok((method.first_version(), bci.ok_or(Error::InvalidLocation)?))
}

pub fn set(call: &Call, method: MethodRef, location: i64) -> Result {
    require(call.environment.traps.write().breakpoints.insert(key(method, location)?), Error::Duplicate)?;
    update(call.thread, method.first_version());
    Ok(())
}

pub fn clear(call: &Call, method: MethodRef, location: i64) -> Result {
    require(call.environment.traps.write().breakpoints.remove(&key(method, location)?), Error::NotFound)?;
    update(call.thread, method.first_version());
    Ok(())
}

fn update(thread: &Thread, first: MethodRef) {
    let has_any =
        || environment::all().any(|it| it.traps.read().breakpoints.iter().any(|&(method, _)| method == first));
    for method in first.versions() {
        debug::set_has_breakpoints(thread, method, has_any);
    }
}

fn clear_where(thread: &Thread, environment: &Environment, is_cleared: impl Fn(MethodRef) -> bool) {
    let cleared: Vec<_> = environment.traps.write().breakpoints.extract_if(|&(method, _)| is_cleared(method)).collect();
    for (method, _) in cleared {
        update(thread, method);
    }
}

pub fn clear_all(thread: &Thread, environment: &Environment) {
    clear_where(thread, environment, |_| true);
}

/// A redefinition clears them.
pub fn clear_in_class(thread: &Thread, class: ClassRef) {
    for environment in environment::all() {
        clear_where(thread, environment, |method| method.holder == class);
    }
}

pub fn watch<const IS_WRITE: bool>(call: &Call, _: ClassRef, field: FieldRef) -> Result {
    require(call.environment.traps.write().watchpoints.insert((field, IS_WRITE)), Error::Duplicate)?;
    events::update_watches(call.thread);
    Ok(())
}

pub fn unwatch<const IS_WRITE: bool>(call: &Call, _: ClassRef, field: FieldRef) -> Result {
    require(call.environment.traps.write().watchpoints.remove(&(field, IS_WRITE)), Error::NotFound)?;
    events::update_watches(call.thread);
    Ok(())
}
