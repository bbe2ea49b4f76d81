//! Calls, and the slow paths of polls and of other nodes.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, BlockArg, ExtFuncData, ExternalName, InstBuilder, SourceLoc, UserExternalName};
use cranelift_codegen::isa::CallConv;

use super::references::{Arrival, BlockArgs, Reference};
use super::{Lowering, STUBS, Safepoint, TRUSTED, signature, type_of};
use crate::abi::{CLASS_OFFSET, Convention, RuntimeCall};
use crate::graph::{OnException, Op, Value};

impl Lowering<'_> {
    fn import_signature(&mut self, convention: CallConv, args: &[ir::Value], result: Option<ir::Type>) -> ir::SigRef {
        let signature = signature(convention, args.iter().map(|&arg| self.type_of_lowered(arg)), result);
        let known = self.cursor.func.dfg.signatures.iter().find(|(_, known)| **known == signature).map(|it| it.0);
        known.unwrap_or_else(|| self.cursor.func.import_signature(signature))
    }

    fn call_pointer(&mut self, target: ir::Value, args: &[ir::Value], result: Option<ir::Type>) -> ir::Inst {
        let signature = self.import_signature(CallConv::SystemV, args, result);
        self.cursor.ins().call_indirect(signature, target, args)
    }

    /// One that lies near the code, and has no result.
    pub(super) fn import_function(
        &mut self,
        namespace: u32,
        index: u32,
        convention: CallConv,
        args: &[ir::Value],
    ) -> ir::FuncRef {
        let signature = self.import_signature(convention, args, None);
        let name = self.cursor.func.declare_imported_user_function(UserExternalName::new(namespace, index));
        let name = ExternalName::user(name);
        self.cursor.func.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
    }

    pub(super) fn call_stub(&mut self, call: RuntimeCall, args: &[ir::Value]) -> ir::Inst {
        let function = self.runtime_functions.get(&call).copied().unwrap_or_else(|| {
            self.import_function(STUBS, self.vm.runtime_address(call) as u32, CallConv::PreserveAll, args)
        });
        self.runtime_functions.insert(call, function);
        self.cursor.ins().call(function, args)
    }

    pub(super) fn call_leaf(
        &mut self,
        call: RuntimeCall,
        args: &[ir::Value],
        result: Option<ir::Type>,
    ) -> Option<ir::Value> {
        let inst = if call.convention() == Convention::SlowLeaf {
            self.call_stub(call, args)
        } else {
            let target = self.long(self.vm.runtime_address(call) as i64);
            self.call_pointer(target, args, result)
        };
        self.cursor.func.dfg.inst_results(inst).first().copied()
    }

    pub(super) fn call_function(&mut self, value: Value) {
        let args = self.operands(value);
        let call = self.call_pointer(args[0], &args[1..], Some(type_of(self.graph.kind(value))));
        self.define(value, self.cursor.func.dfg.first_result(call));
    }

    pub(super) fn record_type(&mut self, value: Value) {
        let args = self.operands(value);
        let header_of_null = self.cursor.ins().iadd_imm_s(args[2], -i64::from(CLASS_OFFSET));
        let header = self.cursor.ins().select(args[1], args[1], header_of_null);
        let class = self.cursor.ins().load(I32, TRUSTED, header, CLASS_OFFSET);
        let target = self.long(crate::profile::record_type as *const () as i64);
        self.call_pointer(target, &[args[0], class], None);
    }

    pub(super) fn mark_safepoint(&mut self, call: ir::Inst, safepoint: Safepoint) {
        self.cursor.func.set_srcloc(call, SourceLoc::new(self.safepoints.len() as u32));
        self.safepoints.push(safepoint);
    }

    /// Makes a node's call with every live reference in its slot.
    fn collecting_call(&mut self, value: Value, call: impl FnOnce(&mut Self) -> ir::Inst) -> ir::Inst {
        self.forget_dead(self.time);
        self.spill();
        let observed = self.store_observed(value);
        let inst = call(self);
        let slots = self.references.iter().map(|reference| reference.slot).collect();
        self.mark_safepoint(inst, Safepoint { scope: self.graph.nodes[value].scope, slots, observed });
        inst
    }

    pub(super) fn call_java(&mut self, value: Value) {
        let mut args = self.operands(value);
        let result = self.graph.nodes[value].kind.map(type_of);
        // One register then holds the method for both of its uses.
        args[0] = self.address_in(self.graph.args(value)[0]);
        let inst = self.collecting_call(value, |this| {
            let entry = this.cursor.ins().load(I64, TRUSTED, args[0], this.abi.method_entry);
            this.call_pointer(entry, &args, result)
        });
        self.resume_after(value, inst);
    }

    /// After a call whose result the node's exit may use.
    fn resume_after(&mut self, value: Value, call: ir::Inst) {
        if let Some(&result) = self.cursor.func.dfg.inst_results(call).first() {
            self.define(value, result);
        }
        self.check_after_safepoint(value);
    }

    pub(super) fn call_runtime_node(&mut self, value: Value, call: RuntimeCall) {
        let args = self.operands(value);
        let result_type = self.graph.nodes[value].kind.map(type_of);
        let result = match call.convention() {
            Convention::Slow => self.call_slowly(value, call, &args),
            Convention::Leaf | Convention::SlowLeaf => self.call_leaf(call, &args, result_type),
            Convention::Foreign => {
                let target = self.long(self.vm.runtime_address(call) as i64);
                let inst = self.collecting_call(value, |this| this.call_pointer(target, &args, result_type));
                return self.resume_after(value, inst);
            }
        };
        if let Some(result) = result {
            self.define(value, result);
        }
    }

    /// The node's exit does not use its result.
    fn call_slowly(&mut self, value: Value, call: RuntimeCall, args: &[ir::Value]) -> Option<ir::Value> {
        self.collecting_call(value, |this| this.call_stub(call, args));
        self.check_after_safepoint(value);
        self.graph.nodes[value].kind.map(|kind| self.thread_word(type_of(kind), self.abi.thread.result))
    }

    pub(super) fn clear_leave_word(&mut self) {
        if let Some(word) = self.leave_word {
            let zero = self.long(0);
            self.cursor.ins().stack_store(I64, zero, word, 0);
        }
    }

    pub(super) fn load_leave_word(&mut self) -> ir::Value {
        let word = self.leave_word.expect("code with a safepoint has a leave word");
        self.load_from_frame(word, 0)
    }

    /// Tests for a pending exception, and for the frame's having been asked to leave.
    fn check_after_safepoint(&mut self, value: Value) {
        let node = &self.graph.nodes[value];
        // An unlock that succeeds has not waited, and must not be done again.
        let may_be_invalid =
            (self.optimizes() || self.request.is_debugged) && node.exit.is_some() && node.op != Op::Unlock;
        let exception = (node.on_exception != OnException::Continue)
            .then(|| self.thread_word(I64, self.abi.thread.pending_exception));
        let invalidated = may_be_invalid.then(|| self.load_leave_word());
        let (must_divert, target) = match (exception, invalidated, node.on_exception) {
            (None, None, _) => return,
            (Some(exception), None, OnException::Unwind) => (exception, self.unwind_block()),
            (Some(word), None, _) | (None, Some(word), _) => (word, self.exit_block(value)),
            (Some(exception), Some(invalidated), on_exception) => {
                let mut target = self.exit_block(value);
                if on_exception == OnException::Unwind {
                    let (main, choice, unwind) = (self.current(), self.new_block(true), self.unwind_block());
                    self.cursor.goto_bottom(choice);
                    self.cursor.ins().brif(exception, unwind, &[], target, &[]);
                    self.cursor.goto_bottom(main);
                    target = choice;
                }
                // The leave word is never an object's address, so they are equal only if both are zero.
                (self.cursor.ins().icmp(IntCC::NotEqual, exception, invalidated), target)
            }
        };
        self.divert_if(must_divert, target);
    }

    /// Gives the block in which the slow path starts.
    pub(super) fn begin_fast_path(&mut self) -> ir::Block {
        self.prepare_for_slow_path();
        self.new_block(true)
    }

    /// Below level 4, one way to store references serves both paths.
    fn prepare_for_slow_path(&mut self) {
        self.forget_dead(self.time);
        if !self.optimizes() {
            self.spill();
        }
    }

    /// Emits the slow path, which puts every reference back where the fast path has it, and goes on after both.
    pub(super) fn end_fast_path(
        &mut self,
        value: Value,
        slow: ir::Block,
        call: RuntimeCall,
        args: &[ir::Value],
        result: Option<ir::Value>,
    ) {
        let start = self.next_block();
        let merged = result.map(|_| self.cursor.func.dfg.append_block_param(start, I64));
        let arrival = Arrival {
            start,
            references: self.references.iter().map(|it| Reference { is_remembered: false, ..*it }).collect(),
            parameters: self.references.iter().filter(|it| it.register.is_some()).map(|it| it.value).collect(),
        };
        let passing = |result: Option<ir::Value>| result.into_iter().map(BlockArg::Value).collect::<BlockArgs>();
        self.arrive(&arrival, passing(result));
        self.cursor.goto_bottom(slow);
        let result = self.call_slowly(value, call, args);
        self.arrive(&arrival, passing(result));
        self.receive(&arrival);
        if let Some(merged) = merged {
            self.define(value, merged);
        }
    }

    pub(super) fn poll(&mut self, value: Value, next: Option<Value>) {
        self.prepare_for_slow_path();
        // With the slow path right after the loop, the poll's own branch can be the way back.
        let ends_loop = self.optimizes()
            && next.is_some_and(|next| self.graph.op(next) == Op::Jump)
            && self.headers.contains_key(&self.graph.blocks[self.block].successors[0]);
        let slow = if ends_loop { self.next_block() } else { self.new_block(true) };
        let (is_due, call) = if self.graph.op(value) == Op::Poll {
            let limit = self.thread_word(I64, self.abi.thread.stack_limit);
            (self.cursor.ins().icmp_imm_s(IntCC::Equal, limit, -1), RuntimeCall::Poll)
        } else {
            let stack_pointer = self.cursor.ins().get_stack_pointer(I64);
            let limit = self.thread_word(I64, self.abi.thread.stack_limit);
            (self.cursor.ins().icmp(IntCC::UnsignedLessThan, stack_pointer, limit), RuntimeCall::StackCheck)
        };
        self.divert_if(is_due, slow);
        self.end_fast_path(value, slow, call, &[], None);
    }
}
