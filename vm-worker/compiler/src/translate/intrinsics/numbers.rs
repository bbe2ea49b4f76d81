//! Arithmetic that the processor has instructions for.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use crate::abi::RuntimeCall;
use crate::graph::{Args, Math, Op, Range, Relation, Type, Value};
use crate::output::Reason;
use crate::switches::Optimization;
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};
use crate::vm::Constant;

impl Translator<'_> {
    /// An operation whose operands and result are the static method's own.
    pub(super) fn compute(&mut self, op: Op, call: Call) -> Flow<Option<Value>> {
        Ok(call.result_kind().map(|kind| self.editor.pure(op, kind, call.args)))
    }

    /// `StrictMath`'s natives, and those that the VM gives `Math`, never look at their `JNIEnv` or their class.
    pub(super) fn plain_function(&mut self, call: Call) -> Flow<Option<Value>> {
        let Some(function) = self.vm.native_function(call.method) else { return self.call_directly(call) };
        let leading = [function as i64, 0, 0].map(|word| self.editor.long(word));
        let args: Args = leading.iter().chain(call.args).copied().collect();
        Ok(Some(self.emit(Op::Function, call.result_kind(), &args)))
    }

    /// The function squares by one multiplication too.
    pub(super) fn power(&mut self, call: Call) -> Flow<Option<Value>> {
        if self.editor.graph.as_constant(call.args[1]) != Some(Constant::Double(2_f64.to_bits())) {
            return self.plain_function(call);
        }
        Ok(Some(self.editor.binary(BinaryOp::Mul, call.args[0], call.args[0])))
    }

    /// The box may come from a cache, which hides what it holds. Once that is known, a box that is only read is dead.
    pub(super) fn box_value(&mut self, call: Call) -> Flow<Option<Value>> {
        let Some(mut boxed) = self.inline_or_call(call)? else { return Ok(None) };
        if !self.optimizes() {
            return Ok(Some(boxed));
        }
        let (class, content) = (call.facts.holder, call.args[0]);
        self.editor.refine(boxed, Type::instance_of_exactly(class));
        let has_cache = matches!(&*self.vm.class(class).name, "java/lang/Integer" | "java/lang/Long");
        if has_cache && self.request.switches.allows(Optimization::BoxElimination) {
            boxed = self.emit(Op::Box(class), Some(Kind::Reference), &[boxed, content]);
            self.typed(boxed, Type::instance_of_exactly(class));
        }
        self.boxes.insert(boxed, content);
        Ok(Some(boxed))
    }

    /// Without a branch, so that it can be vectorized. Zeros and NaNs stay as they are.
    pub(super) fn signum(&mut self, call: Call) -> Flow<Option<Value>> {
        let (value, kind) = (call.args[0], self.editor.graph.kind(call.args[0]));
        let one =
            if kind == Kind::Float { Constant::Float(1_f32.to_bits()) } else { Constant::Double(1_f64.to_bits()) };
        let (one, zero) = (self.editor.graph.constant(one), self.editor.graph.zero(kind));
        let magnitude = self.editor.pure(Op::Math(Math::Abs), kind, &[value]);
        let has_sign = self.editor.test(Relation::Less, zero, magnitude);
        let unit = self.editor.pure(Op::Math(Math::CopySign), kind, &[one, value]);
        Ok(Some(self.editor.select(has_sign, unit, value)))
    }

    /// `addExact` or `multiplyExact` by a constant. Its checks are then of a range, which folds or leaves a loop.
    pub(super) fn compute_exactly(&mut self, op: BinaryOp, call: Call) -> Flow<Option<Value>> {
        let constant = |at: usize| Some((call.args[1 - at], self.editor.graph.as_integer(call.args[at])?));
        let Some((value, constant)) = constant(1).or(constant(0)).filter(|it| op == BinaryOp::Add || it.1 > 0) else {
            return self.inline_or_call(call);
        };
        let kind = self.editor.graph.kind(value);
        let Range(least, greatest) = Range::whole(kind);
        let bounds = match op {
            BinaryOp::Add => [least - constant.min(0), greatest - constant.max(0)],
            _ => [least / constant, greatest / constant],
        };
        let [lowest, highest] = bounds.map(|bound| self.editor.integer(kind, bound));
        self.guard_not_less(value, lowest)?;
        self.guard_not_less(highest, value)?;
        Ok(Some(self.editor.binary_with(op, value, constant)))
    }

    pub(super) fn divide_unsigned(&mut self, op: Math, call: Call) -> Flow<Option<Value>> {
        let is_zero = self.editor.is_zero(call.args[1]);
        self.guard(!is_zero, Reason::Intrinsic)?;
        self.compute(Op::Math(op), call)
    }

    /// `compress` and `expand`. An int's mask selects none of the upper bits.
    pub(super) fn gather_bits(&mut self, kernel: RuntimeCall, call: Call) -> Flow<Option<Value>> {
        let [bits, mask] = [call.args[0], call.args[1]].map(|arg| self.editor.convert(arg, BasicType::Long));
        if call.result_kind() == Some(Kind::Long) {
            return Ok(Some(self.emit(Op::Runtime(kernel), Some(Kind::Long), &[bits, mask])));
        }
        let mask = self.editor.binary_with(BinaryOp::And, mask, u32::MAX.into());
        let gathered = self.emit(Op::Runtime(kernel), Some(Kind::Long), &[bits, mask]);
        Ok(Some(self.editor.convert(gathered, BasicType::Int)))
    }

    /// These give an int for a long too.
    pub(super) fn count_bits(&mut self, op: Math, call: Call) -> Flow<Option<Value>> {
        let count = self.editor.pure(Op::Math(op), self.editor.graph.kind(call.args[0]), call.args);
        Ok(Some(self.editor.convert(count, BasicType::Int)))
    }
}
