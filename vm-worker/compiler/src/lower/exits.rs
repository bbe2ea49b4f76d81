//! The ways out of compiled code: returning, unwinding, and exits to the interpreter.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use vm_classfile::Kind;

use super::liveness::is_tracked;
use super::{Lowering, Safepoint, TRUSTED, type_of};
use crate::abi::{EXIT_BUFFER_SLOTS, RuntimeCall};
use crate::graph::{self, Op, Value};
use crate::output::{CompileError, Exit, ExitFrame, ExitValue, VirtualObject};
use crate::vm::Constant;

impl Lowering<'_> {
    pub(super) fn return_with(&mut self, result: Option<ir::Value>) {
        let result = match result {
            _ if self.request.osr.is_none() => result,
            None => Some(self.long(0)),
            Some(result) => {
                let bits = self.reinterpret(result, self.type_of_lowered(result).as_int());
                Some(if self.type_of_lowered(bits) == I64 { bits } else { self.cursor.ins().uextend(I64, bits) })
            }
        };
        self.cursor.ins().return_(result.as_slice());
    }

    pub(super) fn unwind_block(&mut self) -> ir::Block {
        let block = self.unwind.unwrap_or_else(|| self.new_block(true));
        *self.unwind.insert(block)
    }

    fn deoptimize_block(&mut self) -> ir::Block {
        let block = self.deoptimize.unwrap_or_else(|| self.new_block(true));
        *self.deoptimize.insert(block)
    }

    pub(super) fn finish_shared_blocks(&mut self) {
        if let Some(block) = self.deoptimize {
            self.cursor.goto_bottom(block);
            let index = self.thread_word(I32, self.abi.thread.result);
            let call = self.call_stub(RuntimeCall::Deoptimize, &[index]);
            self.mark_safepoint(call, Safepoint { scope: None, slots: Vec::new(), observed: Vec::new() });
            let result = self.result.map(|kind| self.thread_word(type_of(kind), self.abi.thread.result));
            self.return_with(result);
        }
        if let Some(block) = self.unwind {
            self.cursor.goto_bottom(block);
            let ignored = self.result.map(|kind| {
                let zero = self.cursor.ins().iconst(type_of(kind).as_int(), 0);
                self.reinterpret(zero, type_of(kind))
            });
            self.return_with(ignored);
        }
    }

    pub(super) fn exit_here(&mut self, value: Value) {
        let exit = self.exit_block(value);
        self.cursor.ins().jump(exit, &[]);
    }

    /// A block that takes the node's exit. The cursor stays where it is.
    pub(super) fn exit_block(&mut self, value: Value) -> ir::Block {
        let node = &self.graph.nodes[value];
        let exit = node.exit.as_ref().expect("the node has an exit");
        let failed = if let Op::Guard(expected) = node.op { Some((node.args[0], !expected)) } else { None };
        let mut describer = Describer { lowering: self, exit, failed, buffered: Vec::new(), ends: Vec::new() };
        let description = describer.describe();
        let Describer { buffered, ends, .. } = describer;
        if buffered.len() > EXIT_BUFFER_SLOTS {
            self.error = Some(CompileError::Limit(format!("an exit needs {} values", buffered.len())));
        }
        let main = self.current();
        let (mut next, mut start) = (self.deoptimize_block(), 0);
        for end in ends {
            next = self.filler(next, start, &buffered[start..end]);
            start = end;
        }
        let block = self.new_block(true);
        self.cursor.goto_bottom(block);
        // The index waits in the thread, since a parameter on every filler would cost a move.
        let (thread, index) = (self.cursor.ins().get_pinned_reg(I64), self.int(self.exits.len() as i32));
        self.cursor.ins().store(TRUSTED, index, thread, self.abi.thread.result);
        self.cursor.ins().jump(next, &[]);
        self.exits.push(description);
        self.cursor.goto_bottom(main);
        block
    }

    /// A block that writes one frame's values to the exit buffer and goes to `next`, which writes its caller's. Exits
    /// share it if they have the same values in the same places, as those within one inlined call mostly do.
    fn filler(&mut self, next: ir::Block, first_slot: usize, values: &[Value]) -> ir::Block {
        if values.is_empty() {
            return next;
        }
        let places = values.iter().map(|&value| (value, self.reference(value).and_then(|it| it.register))).collect();
        let key = Filler { next, places };
        if let Some(&block) = self.fillers.get(&key) {
            return block;
        }
        let block = self.new_block(true);
        self.cursor.goto_bottom(block);
        let buffer = self.thread_word(I64, self.abi.thread.exit_buffer);
        for (slot, &value) in (first_slot as i32..).zip(values) {
            let lowered = if is_tracked(self.graph, value) { self.peek(value) } else { self.operand(value) };
            self.cursor.ins().store(TRUSTED, lowered, buffer, 8 * slot);
        }
        self.cursor.ins().jump(next, &[]);
        self.fillers.insert(key, block);
        block
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct Filler {
    next: ir::Block,
    places: Vec<(Value, Option<ir::Value>)>,
}

/// Says where the runtime finds each value of one exit.
struct Describer<'a, 'b> {
    lowering: &'a Lowering<'b>,
    exit: &'a graph::Exit,
    /// A guard's condition, and what it is when the exit is taken.
    failed: Option<(Value, bool)>,
    buffered: Vec<Value>,
    /// Where each frame's values end in the buffer, and then those of the removed objects.
    ends: Vec<usize>,
}

impl Describer<'_, '_> {
    fn describe(&mut self) -> Exit {
        let exit = self.exit;
        let states: Vec<_> = self.lowering.graph.frames(exit.state).collect();
        let frames = states.into_iter().rev().map(|state| self.frame(state)).collect();
        let objects = exit.objects.iter().map(|object| VirtualObject {
            class: object.class,
            form: object.form,
            fields: object
                .fields
                .iter()
                .map(|&(offset, basic_type, value)| (offset, basic_type, self.value(value)))
                .collect(),
            locks: object.locks,
        });
        let objects = objects.collect();
        self.ends.push(self.buffered.len());
        Exit { reason: exit.reason, resume: exit.resume, frames, objects }
    }

    fn frame(&mut self, state: &graph::State) -> ExitFrame {
        let mut locals: Vec<_> =
            state.slots.iter().map(|slot| slot.map_or(ExitValue::Dead, |it| self.value(it))).collect();
        let stack = locals.split_off(state.locals);
        let lock = state.lock.map(|lock| self.value(lock));
        let monitors = state.monitors.iter().map(|&object| self.value(object)).collect();
        self.ends.push(self.buffered.len());
        let graph::State { method, bci, is_lock_elided, .. } = *state;
        ExitFrame { method, bci, locals, stack, lock, is_lock_elided, monitors }
    }

    fn value(&mut self, value: Value) -> ExitValue {
        if let Some((_, truth)) = self.failed.filter(|&(condition, _)| condition == value) {
            return ExitValue::Bits(truth.into());
        }
        let graph = self.lowering.graph;
        match graph.op(value) {
            Op::Constant(Constant::Int(number)) => ExitValue::Bits((number as u32).into()),
            Op::Constant(Constant::Long(number)) => ExitValue::Bits(number as u64),
            Op::Constant(Constant::Float(bits)) => ExitValue::Bits(bits.into()),
            Op::Constant(Constant::Double(bits)) => ExitValue::Bits(bits),
            Op::Constant(Constant::Null) => ExitValue::Bits(0),
            Op::Constant(Constant::Object(object)) => ExitValue::Root(self.lowering.vm.root_slot(object)),
            Op::Virtual => {
                let index = self.exit.objects.iter().position(|object| object.name == value);
                ExitValue::Virtual(index.expect("an exit describes the removed objects that it names") as u16)
            }
            _ => {
                let kind: Kind = graph.kind(value);
                let slot = self.buffered.iter().position(|&known| known == value).unwrap_or(self.buffered.len());
                if slot == self.buffered.len() {
                    self.buffered.push(value);
                }
                ExitValue::Buffered(slot as u16, kind)
            }
        }
    }
}
