//! The interpreter frames that the translator simulates, and the states that it takes from them.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use vm_classfile::{Bci, Code, Kind};

use super::outline::Outline;
use super::{Flow, Translator, unverifiable};
use crate::graph::{Args, Block, Observed, State, StateId, Value};
use crate::output::{Role, Scope};
use crate::profile::Profile;
use crate::vm::{MethodFacts, MethodId};

/// A long or a double is followed by an empty slot.
#[derive(Clone, Default)]
pub struct Frame {
    pub locals: Vec<Option<Value>>,
    pub stack: Vec<Option<Value>>,
    /// The objects that `monitorenter` has locked, oldest first. Only methods with structured locking are compiled.
    pub monitors: Vec<Value>,
}

impl Frame {
    /// The locals, the operands, and then the monitors.
    pub fn slots(&self) -> impl Iterator<Item = Option<Value>> {
        self.locals.iter().chain(&self.stack).copied().chain(self.monitors.iter().copied().map(Some))
    }
}

/// A block that still lacks its jump to a region.
pub struct Edge {
    pub block: Block,
    pub frame: Frame,
}

/// A block that still lacks its jump to where several ways meet, with the value that it brings.
pub type Arm = (Block, Option<Value>);

/// The method being compiled, or a call that is being inlined.
pub struct Activation {
    pub method: MethodId,
    pub facts: MethodFacts,
    pub outline: Rc<Outline>,
    /// What level 4 goes by.
    pub profile: Option<Arc<Profile>>,
    /// Turns the profile's counts into frequencies.
    pub scale: f32,
    pub entry: Block,
    pub receiver: Option<Value>,
    pub lock: Option<Value>,
    /// A caller holds the same lock.
    pub is_lock_elided: bool,
    /// Of a constructor: it has stored a final field in the code that is translated so far.
    pub has_stored_final: bool,
    pub caller_state: Option<StateId>,
    pub caller_scope: Option<u32>,

    pub region: usize,
    pub bci: Bci,
    pub frame: Frame,
    /// The operand stack as the current instruction found it.
    pub stack_before: Vec<Option<Value>>,
    pub state_before: Option<StateId>,

    /// By region.
    pub pending: BTreeMap<usize, Vec<Edge>>,
    /// The loop headers that are begun, each with the frame that says which slots are its parameters.
    pub headers: FxHashMap<usize, Edge>,
    pub returns: Vec<Arm>,
    pub throws: Vec<Arm>,
}

impl Activation {
    /// The lock to release when the method ends.
    pub fn taken_lock(&self) -> Option<Value> {
        if self.is_lock_elided { None } else { self.lock }
    }

    pub fn code(&self) -> &Code {
        self.facts.info.code.as_ref().expect("only methods with code are activated")
    }
}

impl Translator<'_> {
    pub(super) fn top(&self) -> &Activation {
        self.activations.last().expect("a method is being translated")
    }

    pub(super) fn top_mut(&mut self) -> &mut Activation {
        self.activations.last_mut().expect("a method is being translated")
    }

    /// The method and bci of the current instruction.
    pub(super) fn position(&self) -> (MethodId, u32) {
        (self.top().method, self.top().bci.into())
    }

    pub(super) fn slots_of(&self, value: Value) -> impl Iterator<Item = Option<Value>> + use<> {
        [Some(value), None].into_iter().take(self.editor.graph.kind(value).slots())
    }

    pub(super) fn push(&mut self, value: Value) {
        let slots = self.slots_of(value);
        self.top_mut().frame.stack.extend(slots);
    }

    pub(super) fn pop(&mut self, kind: Kind) -> Flow<Value> {
        let stack = &mut self.top_mut().frame.stack;
        let base = stack.len().checked_sub(kind.slots()).ok_or_else(unverifiable)?;
        let value = stack[base];
        stack.truncate(base);
        value.filter(|&value| self.editor.graph.kind(value) == kind).ok_or_else(unverifiable)
    }

    /// The deepest comes first.
    pub(super) fn pop_all(&mut self, kinds: impl DoubleEndedIterator<Item = Kind>) -> Flow<Args> {
        let mut values = kinds.rev().map(|kind| self.pop(kind)).collect::<Flow<Args>>()?;
        values.reverse();
        Ok(values)
    }

    pub(super) fn scope(&mut self) -> u32 {
        let (method, bci) = self.position();
        let scope = Scope { method, bci, caller: self.top().caller_scope };
        let scopes = &mut self.editor.graph.scopes;
        if scopes.last() != Some(&scope) {
            scopes.push(scope);
        }
        scopes.len() as u32 - 1
    }

    /// What a walk of the stack finds in the frames while they wait at the current instruction.
    pub(super) fn observed(&self) -> Vec<Observed> {
        let mut observed = Vec::new();
        for (depth, activation) in (0..).zip(self.activations.iter().rev()) {
            let Activation { frame, outline, bci, lock, .. } = activation;
            let mut observe =
                |role, value: Option<Value>| observed.extend(value.map(|value| Observed { depth, role, value }));
            observe(Role::Monitor, *lock);
            for &object in &frame.monitors {
                observe(Role::Monitor, Some(object));
            }
            if self.request.records_locals {
                for (slot, &value) in (0..).zip(&frame.locals) {
                    observe(Role::Local(slot), if outline.liveness.is_live(*bci, slot.into()) { value } else { None });
                }
                for (slot, &value) in (0..).zip(&frame.stack) {
                    observe(Role::Operand(slot), value);
                }
            }
        }
        observed
    }

    /// The state at `bci` with the current locals and this operand stack.
    pub(super) fn state_with(&mut self, bci: Bci, stack: &[Option<Value>]) -> StateId {
        let top = self.top();
        let live = |(local, &value): (usize, &Option<Value>)| {
            if top.outline.liveness.is_live(bci, local) { value } else { None }
        };
        let slots = top.frame.locals.iter().enumerate().map(live).chain(stack.iter().copied()).collect();
        let (method, locals, lock, caller) = (top.method, top.frame.locals.len(), top.lock, top.caller_state);
        let (bci, is_lock_elided, monitors) = (bci.into(), top.is_lock_elided, top.frame.monitors.clone());
        self.editor.graph.states.push(State { method, bci, slots, locals, lock, is_lock_elided, monitors, caller })
    }

    /// From which the interpreter executes the current instruction again. That must have had no effect yet.
    pub(super) fn state_before(&mut self) -> StateId {
        let top = self.top();
        let state = match top.state_before {
            Some(state) => state,
            None => self.state_with(top.bci, &top.stack_before.clone()),
        };
        *self.top_mut().state_before.insert(state)
    }

    /// With the current instruction's operands gone, and its result pushed.
    pub(super) fn state_after(&mut self, result: Option<Value>) -> StateId {
        let mut stack = self.top().frame.stack.clone();
        stack.extend(result.into_iter().flat_map(|value| self.slots_of(value)));
        self.state_with(self.top().bci, &stack)
    }

    /// Makes `bci` the current instruction.
    pub(super) fn begin_instruction(&mut self, bci: Bci) {
        let top = self.top_mut();
        top.bci = bci;
        top.state_before = None;
        top.stack_before.clone_from(&top.frame.stack);
    }
}
