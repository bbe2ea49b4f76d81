//! What the interpreter needs in order to take over at a node.

use cranelift_entity::entity_impl;
use vm_classfile::BasicType;

use super::{Graph, Value};
use crate::output::{Form, Reason, Resume, Role};
use crate::vm::{ClassId, MethodId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateId(u32);
entity_impl!(StateId, "s");

/// One interpreter frame. Nodes share states, and the states inside an inlined call share their caller's.
#[derive(Clone)]
pub struct State {
    pub method: MethodId,
    pub bci: u32,
    /// The locals, and then the operand stack. `None` is a dead slot.
    pub slots: Vec<Option<Value>>,
    pub locals: usize,
    /// The object that a synchronized method holds.
    pub lock: Option<Value>,
    pub is_lock_elided: bool,
    /// The objects that `monitorenter` has locked, oldest first.
    pub monitors: Vec<Value>,
    pub caller: Option<StateId>,
}

impl State {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.slots.iter_mut().flatten().chain(&mut self.lock).chain(&mut self.monitors)
    }
}

/// A value that a stack walk finds in a frame that waits at a safepoint.
#[derive(Clone, Copy)]
pub struct Observed {
    /// How many inlined frames are newer than its own.
    pub depth: u16,
    pub role: Role,
    pub value: Value,
}

#[derive(Clone)]
pub struct Exit {
    pub state: StateId,
    pub reason: Reason,
    pub resume: Resume,
    pub objects: Vec<Virtual>,
}

impl Exit {
    pub fn new(state: StateId, reason: Reason, resume: Resume) -> Exit {
        Exit { state, reason, resume, objects: Vec::new() }
    }
}

/// What a removed allocation holds at one exit.
#[derive(Clone)]
pub struct Virtual {
    pub name: Value,
    pub class: ClassId,
    pub form: Form,
    pub fields: Vec<(i32, BasicType, Value)>,
    pub locks: u32,
}

/// What a safepoint does if it returns with an exception pending. Apart from that, one that has an exit takes it if
/// a level 4 frame was asked to leave meanwhile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnException {
    /// It cannot throw, or the nodes after it look for themselves.
    Continue,
    /// No frame has a handler or a lock.
    Unwind,
    Exit,
}

impl Graph {
    /// A state and its callers', innermost first.
    pub fn frames(&self, state: StateId) -> impl Iterator<Item = &State> {
        std::iter::successors(Some(&self.states[state]), |state| state.caller.map(|caller| &self.states[caller]))
    }

    pub fn for_each_exit_value(&self, exit: &Exit, mut visit: impl FnMut(Value)) {
        for state in self.frames(exit.state) {
            for &value in state.slots.iter().flatten().chain(&state.lock).chain(&state.monitors) {
                visit(value);
            }
        }
        exit.objects.iter().flat_map(|object| &object.fields).for_each(|&(_, _, value)| visit(value));
    }
}
