//! Keeps track of where each live reference is: in a Cranelift value, in its frame slot, or in both.
//!
//! A safepoint stores those that are not in their slots yet, and forgets every Cranelift value. A use loads what it
//! needs. So a reference is stored at most once on a path, and a slow path that restores the values costs the fast path
//! nothing.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, types::I64};
use smallvec::SmallVec;

use super::Lowering;
use super::liveness::is_tracked;
use crate::graph::{Block, Loop, Value};

pub type BlockArgs = SmallVec<[BlockArg; 8]>;

#[derive(Clone, Copy)]
pub struct Reference {
    pub value: Value,
    /// No other reference has it while this one lives.
    pub slot: u32,
    pub register: Option<ir::Value>,
    pub is_stored: bool,
    /// It was allocated or passed the write barrier since the last safepoint.
    pub is_remembered: bool,
}

/// A lowered block that still lacks its jump.
pub struct Departure {
    pub block: Block,
    pub end: ir::Block,
    pub references: Vec<Reference>,
    pub arguments: BlockArgs,
}

/// Where a block expects the references that live into it. Those in `parameters` are passed after its own parameters.
#[derive(Clone)]
pub struct Arrival {
    pub start: ir::Block,
    pub references: Vec<Reference>,
    pub parameters: Vec<Value>,
}

impl Lowering<'_> {
    pub(super) fn reference(&mut self, value: Value) -> Option<&mut Reference> {
        self.references.iter_mut().rev().find(|reference| reference.value == value)
    }

    pub(super) fn track(&mut self, value: Value, register: ir::Value) {
        let mut is_taken: SmallVec<[bool; 64]> = smallvec::smallvec![false; self.references.len()];
        for reference in &self.references {
            if let Some(taken) = is_taken.get_mut(reference.slot as usize) {
                *taken = true;
            }
        }
        let slot = is_taken.iter().position(|&taken| !taken).unwrap_or(is_taken.len()) as u32;
        self.references.push(Reference {
            value,
            slot,
            register: Some(register),
            is_stored: false,
            is_remembered: false,
        });
    }

    /// Reads a reference without keeping it, for code that does not rejoin the main path.
    pub(super) fn peek(&mut self, value: Value) -> ir::Value {
        let reference = *self.reference(value).expect("a reference that is used is live");
        reference.register.unwrap_or_else(|| self.load_from_frame(self.frame, 8 * reference.slot as i32))
    }

    pub(super) fn fetch(&mut self, value: Value) -> ir::Value {
        let register = self.peek(value);
        self.keep_in_register(value, register);
        register
    }

    fn keep_in_register(&mut self, value: Value, register: ir::Value) {
        self.reference(value).expect("a reference that is used is live").register = Some(register);
    }

    fn store_reference(&mut self, reference: Reference) {
        if let Some(register) = reference.register
            && !reference.is_stored
        {
            self.cursor.ins().stack_store(I64, register, self.frame, 8 * reference.slot as i32);
            self.frame_slots = self.frame_slots.max(reference.slot + 1);
        }
    }

    /// Prepares for a collection.
    pub(super) fn spill(&mut self) {
        for index in 0..self.references.len() {
            let reference = self.references[index];
            self.store_reference(reference);
            self.references[index] = Reference { register: None, is_stored: true, is_remembered: false, ..reference };
        }
    }

    /// Notes when the block uses each reference last: a node's arguments at twice its index, and its frames just after.
    pub(super) fn note_last_uses(&mut self, block: Block) {
        let graph = self.graph;
        for (index, &value) in graph.blocks[block].nodes.iter().enumerate() {
            let node = &graph.nodes[value];
            let mut note = |used, time| self.last_uses[used] = (block, time);
            for &used in &node.args {
                note(used, 2 * index + 1);
            }
            graph.for_each_frame_value(value, |used| note(used, 2 * index + 2));
        }
    }

    /// Drops the references that are not used after this time in the current block.
    pub(super) fn forget_dead(&mut self, time: usize) {
        let (block, successors) = (self.block, &self.graph.blocks[self.block].successors);
        self.references.retain(|reference| {
            let (user, last) = self.last_uses[reference.value];
            (user == block && last > time) || successors.iter().any(|&to| self.liveness.is_live_in(to, reference.value))
        });
    }

    /// Decides where a block expects each reference, given how its forward predecessors leave them.
    pub(super) fn plan_arrival(&mut self, block: Block, start: ir::Block, departures: &[Departure]) -> Arrival {
        let is_cold = |departure: &&Departure| self.graph.blocks[departure.block].cold;
        let all_are_cold = departures.iter().all(|departure| is_cold(&departure));
        let leading: SmallVec<[&Departure; 4]> = departures.iter().filter(|it| all_are_cold || !is_cold(it)).collect();
        let kept_in_loop = self.cfg.is_loop_header(block).then(|| self.kept_in_registers(block));
        let mut arrival = Arrival { start, references: Vec::new(), parameters: Vec::new() };
        for first in departures[0].references.iter().filter(|it| self.liveness.is_live_in(block, it.value)) {
            let find = |departure: &Departure| {
                *departure.references.iter().find(|it| it.value == first.value).expect("it is live on every edge")
            };
            let is_stored = leading.iter().all(|departure| find(departure).is_stored);
            let is_in_register = match &kept_in_loop {
                Some(kept) => kept.contains(&first.value),
                None => !is_stored || leading.iter().all(|departure| find(departure).register.is_some()),
            };
            let agrees = kept_in_loop.is_none() && departures.iter().all(|it| find(it).register == first.register);
            if is_in_register && !agrees {
                arrival.parameters.push(first.value);
            }
            arrival.references.push(Reference {
                register: if is_in_register && agrees { first.register } else { None },
                is_stored: is_stored || !is_in_register,
                is_remembered: kept_in_loop.is_none() && departures.iter().all(|it| find(it).is_remembered),
                ..*first
            });
        }
        arrival
    }

    /// The references that a loop computes with, if it seldom calls. The rest wait in their slots.
    fn kept_in_registers(&self, header: Block) -> Vec<Value> {
        let graph = self.graph;
        let Some(natural) = self.loops.iter().find(|it: &&Loop| it.header == header) else { return Vec::new() };
        let operands = natural.users_of_registers(graph).into_iter().flat_map(|value| graph.args(value));
        operands.copied().filter(|&value| is_tracked(graph, value)).collect()
    }

    /// Puts the references where the block expects them, and jumps there.
    pub(super) fn arrive(&mut self, arrival: &Arrival, mut arguments: BlockArgs) {
        for expected in arrival.references.iter().filter(|expected| expected.is_stored) {
            let actual = *self.reference(expected.value).expect("it is live on every edge");
            self.store_reference(actual);
        }
        arguments.extend(arrival.parameters.iter().map(|&value| BlockArg::Value(self.peek(value))));
        self.cursor.ins().jump(arrival.start, &arguments);
    }

    /// Goes on at the start of a block that every forward edge has arrived at.
    pub(super) fn receive(&mut self, arrival: &Arrival) {
        self.cursor.goto_bottom(arrival.start);
        self.references.clone_from(&arrival.references);
        for &value in &arrival.parameters {
            let register = self.cursor.func.dfg.append_block_param(arrival.start, I64);
            self.keep_in_register(value, register);
        }
    }
}
