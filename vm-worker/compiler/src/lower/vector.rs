//! Lowers a vector loop as a call of its own machine code, which follows the method's.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, BlockArg, InstBuilder};
use cranelift_codegen::isa::CallConv;
use vm_classfile::Kind;

use super::{Lowering, TRUSTED, VECTOR_LOOPS};
use crate::graph::vector::{Reduction, size_of};
use crate::graph::{Op, Value};

impl Lowering<'_> {
    pub(super) fn vector_loop(&mut self, value: Value, index: u32) {
        let (graph, args) = (self.graph, self.operands(value));
        let plan = &graph.vector_loops[index as usize];
        let initial = plan.reduction.as_ref().map(|reduction| args[reduction.initial]);
        let passing = |result: Option<ir::Value>| result.into_iter().map(BlockArg::Value).collect::<Vec<_>>();
        let (call, done) = (self.next_block(), self.next_block());
        self.cursor.ins().brif(args[0], call, &[], done, &passing(initial));

        self.cursor.goto_bottom(call);
        // No exit is under way, so its buffer is free. A frame's address could not stay in a register.
        let buffer = self.thread_word(I64, self.abi.thread.exit_buffer);
        for (slot, &arg) in graph.args(value).iter().enumerate().skip(1) {
            let is_base = graph.kind(arg) == Kind::Reference;
            let word = if is_base { self.cursor.ins().iadd(args[slot], args[slot + 1]) } else { args[slot] };
            if graph.kind(graph.args(value)[slot - 1]) != Kind::Reference {
                self.cursor.ins().store(TRUSTED, word, buffer, 8 * slot as i32);
            }
        }
        let function = self.import_function(VECTOR_LOOPS, index, CallConv::SystemV, &[buffer, args[0]]);
        self.cursor.ins().call(function, &[buffer, args[0]]);
        let result = plan.reduction.as_ref().map(|reduction| {
            let size = size_of(plan.steps[reduction.steps[0]].lane);
            (0..plan.lanes).fold(args[reduction.initial], |result, lane| {
                let width = self.type_of_lowered(result);
                let part = self.cursor.ins().load(width, TRUSTED, buffer, (lane * size) as i32);
                self.reduce(reduction, result, part)
            })
        });
        self.cursor.ins().jump(done, &passing(result));

        self.cursor.goto_bottom(done);
        if let Some(initial) = initial {
            let width = self.type_of_lowered(initial);
            let result = self.cursor.func.dfg.append_block_param(done, width);
            self.define(value, result);
        }
    }

    fn reduce(&mut self, reduction: &Reduction, left: ir::Value, right: ir::Value) -> ir::Value {
        match reduction.op {
            Op::Binary(op) => self.binary(op, false, left, right),
            Op::Math(op) => self.math(op, false, &[left, right]),
            op => unreachable!("{op:?} is no reduction"),
        }
    }
}
