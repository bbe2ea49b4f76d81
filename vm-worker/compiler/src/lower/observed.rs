//! Puts values where something other than the code itself sees them: a walk of the stack, or a blackhole.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use vm_classfile::Kind;

use super::Lowering;
use crate::arch;
use crate::graph::{Observed, Op, Value};
use crate::output::Location;
use crate::vm::Constant;

/// Where an observed value is during a call.
#[derive(Clone, Copy)]
pub enum Stored {
    /// In a slot of [`Lowered::frame`](super::Lowered::frame).
    Reference(u32),
    /// In a slot of [`Lowered::primitives`](super::Lowered::primitives).
    Primitive(u32),
    Elsewhere(Location),
}

impl Lowering<'_> {
    /// Before a node's call, once the references are in their slots.
    pub(super) fn store_observed(&mut self, value: Value) -> Vec<(Observed, Kind, Stored)> {
        let graph = self.graph;
        let mut places = Vec::new();
        for (slot, &observed) in (0..).zip(&graph.nodes[value].observed) {
            let kind = graph.kind(observed.value);
            let stored = match graph.op(observed.value) {
                Op::Virtual => {
                    let class = graph.types[observed.value].exact_class().expect("an allocation has one class");
                    Stored::Elsewhere(Location::Removed(class))
                }
                Op::Constant(Constant::Null) => Stored::Elsewhere(Location::Null),
                Op::Constant(Constant::Object(object)) => Stored::Elsewhere(Location::Root(self.vm.root_slot(object))),
                _ if kind == Kind::Reference => {
                    Stored::Reference(self.reference(observed.value).expect("an observed reference is live").slot)
                }
                _ => {
                    self.store_in(self.primitives, slot, observed.value);
                    Stored::Primitive(slot)
                }
            };
            places.push((observed, kind, stored));
        }
        places
    }

    pub(super) fn consume(&mut self, value: Value) {
        for operand in self.operands(value) {
            arch::keep(&mut self.cursor, operand);
        }
    }

    fn store_in(&mut self, area: ir::StackSlot, slot: u32, value: Value) {
        let size = &mut self.cursor.func.sized_stack_slots[area].size;
        *size = (*size).max(8 * (slot + 1));
        let lowered = self.operand(value);
        self.cursor.ins().stack_store(I64, lowered, area, 8 * slot as i32);
    }
}
