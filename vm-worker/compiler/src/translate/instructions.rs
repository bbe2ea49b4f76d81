//! Says what each instruction does to the frame, and hands the larger families on.

use vm_classfile::bytecode::{BinaryOp, Instruction, Literal};
use vm_classfile::{Bci, Kind};

use super::{Flow, Translator, unstructured_locking, unverifiable};
use crate::abi::RuntimeCall;
use crate::graph::{Math, Node, Op, Shape, Value};
use crate::output::Resume;
use crate::vm::{ClassId, Constant};

impl Translator<'_> {
    pub(super) fn instruction(&mut self, instruction: Instruction, next: Bci) -> Flow<()> {
        use Instruction::*;
        match instruction {
            Nop => Ok(()),
            Store(kind, local) => self.pop(kind).map(|value| self.set_local(local, value)),
            Increment { local, delta } => {
                let value = self.local(Kind::Int, local)?;
                let sum = self.editor.binary_with(BinaryOp::Add, value, delta.into());
                self.set_local(local, sum);
                Ok(())
            }
            Stack(op) => op.apply(&mut self.top_mut().frame.stack).ok_or_else(unverifiable),
            ArrayStore(element) => self.store_element(element),
            PutStatic(_) | PutField(_) => self.put_field(),
            If { condition, comparands, target } => self.branch(condition, comparands, target, next),
            Goto(target) => self.take(0, target),
            Switch(switch) => self.switch(switch),
            Return(kind) => self.return_from(kind),
            Invoke(kind, _) => self.invoke(kind),
            Throw => self.pop_object().and_then(|exception| self.throw(exception)),
            MonitorEnter => {
                let object = self.pop_object()?;
                // The frame does not hold the monitor while it waits for it, but does at the exit.
                let lock = self.safepoint(Node::new(Op::Lock, None, &[object]));
                self.top_mut().frame.monitors.push(object);
                let exit = self.invalidation_exit(|this| this.state_after(None), Resume::After);
                self.editor.graph.nodes[lock].exit = exit;
                Ok(())
            }
            MonitorExit => {
                let object = self.pop_object()?;
                self.unlock(object);
                self.top_mut().frame.monitors.pop().ok_or_else(unstructured_locking)?;
                Ok(())
            }
            _ => self.evaluate(instruction).map(|result| self.push(result)),
        }
    }

    /// An instruction that pushes one value.
    fn evaluate(&mut self, instruction: Instruction) -> Flow<Value> {
        use Instruction::*;
        match instruction {
            Push(literal) => Ok(self.editor.graph.constant(constant_of(literal))),
            LoadConstant(index) => {
                let constant = self.linked(self.vm.linked_constant(self.top().method, index))?;
                Ok(self.editor.graph.constant(constant))
            }
            Load(kind, local) => self.local(kind, local),
            Binary(op, kind) => self.arithmetic(op, kind),
            Negate(kind) => self.pop(kind).map(|value| self.editor.pure(Op::Math(Math::Negate), kind, &[value])),
            Convert { from, to } => self.pop(from).map(|value| self.editor.convert(value, to)),
            Compare { kind, unordered } => {
                let operands = self.pop_all([kind; 2].into_iter())?;
                Ok(self.editor.pure(Op::Compare { unordered }, Kind::Int, &operands))
            }
            ArrayLoad(element) => self.load_element(element),
            ArrayLength => {
                let array = self.pop_object()?;
                self.note_verified(array, Shape::Array);
                Ok(self.editor.array_length(array))
            }
            GetStatic(_) | GetField(_) => self.get_field(),
            New(index) => self.class_at(index).and_then(|class| self.new_instance(class)),
            NewArray(element) => {
                self.pop(Kind::Int).map(|length| self.new_array(self.vm.primitive_array_class(element), length))
            }
            NewReferenceArray(index) => {
                let component = self.class_at(index)?;
                let class = self.linked(self.vm.array_class(component))?;
                self.pop(Kind::Int).map(|length| self.new_array(class, length))
            }
            NewMultiArray { class, dimensions } => {
                self.class_at(class).and_then(|class| self.new_multi_array(class, dimensions))
            }
            CheckCast(index) => self.type_test(
                index,
                |object, _| object,
                |this, object, class| this.check_cast(object, class).map(|()| object),
            ),
            InstanceOf(index) => self.type_test(
                index,
                |_, no| no,
                |this, object, class| {
                    this.narrow_by_profile(object, class)?;
                    let claim = this.editor.is_instance(object, class, false);
                    Ok(this.editor.materialize(claim))
                },
            ),
            _ => Err(unverifiable()),
        }
    }

    /// A type test of null does not link its class (JVMS 6.5), so one that is not linked may still be running.
    fn type_test(
        &mut self,
        index: u16,
        for_null: impl FnOnce(Value, Value) -> Value,
        test: impl FnOnce(&mut Self, Value, ClassId) -> Flow<Value>,
    ) -> Flow<Value> {
        let object = self.pop(Kind::Reference)?;
        if let Some(class) = self.vm.linked_class(self.top().method, index) {
            return test(self, object, class);
        }
        let is_null = self.editor.is_zero(object);
        self.guard(is_null, crate::output::Reason::Unlinked)?;
        Ok(for_null(self.editor.graph.zero(Kind::Reference), self.editor.boolean(false)))
    }

    fn class_at(&mut self, index: u16) -> Flow<ClassId> {
        self.linked(self.vm.linked_class(self.top().method, index))
    }

    /// Pops a reference, and checks that it is not null.
    pub(super) fn pop_object(&mut self) -> Flow<Value> {
        let object = self.pop(Kind::Reference)?;
        self.check_not_null(object).map(|()| object)
    }

    fn local(&self, kind: Kind, local: u16) -> Flow<Value> {
        let value = self.top().frame.locals[usize::from(local)];
        value.filter(|&value| self.editor.graph.kind(value) == kind).ok_or_else(unverifiable)
    }

    fn set_local(&mut self, local: u16, value: Value) {
        let slots = self.slots_of(value);
        for (slot, value) in self.top_mut().frame.locals[local.into()..].iter_mut().zip(slots) {
            *slot = value;
        }
    }

    fn arithmetic(&mut self, op: BinaryOp, kind: Kind) -> Flow<Value> {
        let right = self.pop(if op.is_shift() { Kind::Int } else { kind })?;
        let left = self.pop(kind)?;
        let remainder = match (op, kind) {
            (BinaryOp::Rem, Kind::Float) => RuntimeCall::FloatRemainder,
            (BinaryOp::Rem, Kind::Double) => RuntimeCall::DoubleRemainder,
            (BinaryOp::Div | BinaryOp::Rem, Kind::Int | Kind::Long) => {
                return self.check_divisor(right).map(|()| self.editor.binary(op, left, right));
            }
            _ => return Ok(self.editor.binary(op, left, right)),
        };
        Ok(self.emit(Op::Runtime(remainder), Some(kind), &[left, right]))
    }
}

fn constant_of(literal: Literal) -> Constant {
    match literal {
        Literal::Null => Constant::Null,
        Literal::Int(number) => Constant::Int(number),
        Literal::Long(number) => Constant::Long(number),
        Literal::Float(number) => Constant::Float(number.to_bits()),
        Literal::Double(number) => Constant::Double(number.to_bits()),
    }
}
