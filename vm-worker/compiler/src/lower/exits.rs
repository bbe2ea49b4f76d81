//! The ways out of compiled code: returning, unwinding, and exits to the interpreter.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder};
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

    /// Its parameter is the exit's index.
    fn deoptimize_block(&mut self) -> ir::Block {
        let block = self.deoptimize.unwrap_or_else(|| self.block_for_index());
        *self.deoptimize.insert(block)
    }

    fn block_for_index(&mut self) -> ir::Block {
        let block = self.new_block(true);
        self.cursor.func.dfg.append_block_param(block, I32);
        block
    }

    pub(super) fn finish_shared_blocks(&mut self) {
        if let Some(block) = self.deoptimize {
            self.cursor.goto_bottom(block);
            let call = self.call_stub(RuntimeCall::Deoptimize, &[self.cursor.func.dfg.block_params(block)[0]]);
            self.mark_safepoint(call, Safepoint { scope: None, slots: Vec::new() });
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
        let (main, block, index) = (self.current(), self.new_block(true), self.exits.len());
        self.cursor.goto_bottom(block);
        let index_value = BlockArg::Value(self.int(index as i32));
        match self.shared_exit.filter(|&(state, ..)| state == exit.state && exit.objects.is_empty()) {
            Some((_, filler, first)) => {
                self.exits.push(Exit { reason: exit.reason, resume: exit.resume, ..self.exits[first].clone() });
                self.cursor.ins().jump(filler, &[index_value]);
            }
            None => {
                let filler = self.block_for_index();
                self.cursor.ins().jump(filler, &[index_value]);
                let failed = if let Op::Guard(expected) = node.op { Some((node.args[0], !expected)) } else { None };
                let mut describer =
                    Describer { lowering: self, exit, failed, buffered: Vec::new(), uses_condition: false };
                let description = describer.describe();
                let Describer { buffered, uses_condition, .. } = describer;
                self.exits.push(description);
                self.fill_buffer(filler, &buffered);
                self.shared_exit = (!uses_condition && exit.objects.is_empty()).then_some((exit.state, filler, index));
            }
        }
        self.cursor.goto_bottom(main);
        block
    }

    fn fill_buffer(&mut self, filler: ir::Block, values: &[Value]) {
        if values.len() > EXIT_BUFFER_SLOTS {
            self.error = Some(CompileError::Limit(format!("an exit needs {} values", values.len())));
        }
        self.cursor.goto_bottom(filler);
        let buffer = self.thread_word(I64, self.abi.thread.exit_buffer);
        for (slot, &value) in (0..).zip(values) {
            let lowered = if is_tracked(self.graph, value) { self.peek(value) } else { self.operand(value) };
            self.cursor.ins().store(TRUSTED, lowered, buffer, 8 * slot);
        }
        let (deoptimize, index) = (self.deoptimize_block(), self.cursor.func.dfg.block_params(filler)[0]);
        self.cursor.ins().jump(deoptimize, &[BlockArg::Value(index)]);
    }
}

/// Says where the runtime finds each value of one exit.
struct Describer<'a, 'b> {
    lowering: &'a Lowering<'b>,
    exit: &'a graph::Exit,
    /// A guard's condition, and what it is when the exit is taken.
    failed: Option<(Value, bool)>,
    buffered: Vec<Value>,
    uses_condition: bool,
}

impl Describer<'_, '_> {
    fn describe(&mut self) -> Exit {
        let exit = self.exit;
        let mut frames: Vec<ExitFrame> =
            self.lowering.graph.frames(exit.state).map(|state| self.frame(state)).collect();
        frames.reverse();
        let objects = exit.objects.iter().map(|object| VirtualObject {
            class: object.class,
            array_length: object.array_length,
            fields: object
                .fields
                .iter()
                .map(|&(offset, basic_type, value)| (offset, basic_type, self.value(value)))
                .collect(),
            locks: object.locks,
        });
        Exit { reason: exit.reason, resume: exit.resume, frames, objects: objects.collect() }
    }

    fn frame(&mut self, state: &graph::State) -> ExitFrame {
        let mut locals: Vec<_> =
            state.slots.iter().map(|slot| slot.map_or(ExitValue::Dead, |it| self.value(it))).collect();
        let stack = locals.split_off(state.locals);
        ExitFrame { method: state.method, bci: state.bci, locals, stack, lock: state.lock.map(|lock| self.value(lock)) }
    }

    fn value(&mut self, value: Value) -> ExitValue {
        if let Some((_, truth)) = self.failed.filter(|&(condition, _)| condition == value) {
            self.uses_condition = true;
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
