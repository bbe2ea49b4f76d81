//! What keeps a node from faulting, and so how far it may move.
//!
//! A node that [can fault](super::Node::can_fault) is pinned where it stands, unless it names its guards. Then it is
//! safe wherever its arguments are defined and all of those guards have been passed.

use smallvec::SmallVec;
use vm_classfile::BasicType;

use super::{Block, Graph, Value};
use crate::vm::ClassId;

/// A place from which on a condition is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// An [`Op::Guard`](super::Op::Guard) that has not taken its exit, or an [`Op::Assume`](super::Op::Assume).
    Check(Value),
    /// The edge of a branch that leads to this block.
    Edge(Block),
}

pub type Guards = SmallVec<[Guard; 2]>;

/// What an object must be for an access to find what it expects there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Instance(ClassId),
    Array,
    /// As an instruction sees it: `Byte` covers booleans, and `Reference` every class.
    ArrayOf(BasicType),
}

impl Graph {
    pub fn block_of(&self, guard: Guard) -> Block {
        match guard {
            Guard::Check(check) => self.nodes[check].block,
            Guard::Edge(block) => block,
        }
    }

    /// For a pass that removes guards: what they protected stays where it is.
    pub fn pin_dependents(&mut self, is_removed: impl Fn(Guard) -> bool) {
        for node in self.nodes.values_mut() {
            if node.guards.iter().flatten().any(|&guard| is_removed(guard)) {
                node.guards = None;
            }
        }
    }

    pub fn has_dependents(&self, guard: Guard, mut nodes: impl Iterator<Item = Value>) -> bool {
        nodes.any(|value| self.nodes[value].guards.as_ref().is_some_and(|guards| guards.contains(&guard)))
    }

    pub fn pin_all(&mut self) {
        for node in self.nodes.values_mut() {
            node.guards = None;
        }
    }
}
