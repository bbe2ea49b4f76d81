//! Arithmetic that the processor has instructions for.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, MethodInfo};

use crate::graph::{Args, Math, Op, Type, Value};
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};
use crate::vm::Constant;

/// The operation whose operands and result are the static method's own.
pub fn operation(class: &str, method: &MethodInfo) -> Option<Op> {
    let math = match (class, &*method.name) {
        ("java/lang/Float", "floatToRawIntBits" | "intBitsToFloat")
        | ("java/lang/Double", "doubleToRawLongBits" | "longBitsToDouble") => return Some(Op::Reinterpret),
        ("java/lang/Math" | "java/lang/StrictMath", name) => match name {
            "abs" => Math::Abs,
            "min" => Math::Min,
            "max" => Math::Max,
            "sqrt" => Math::Sqrt,
            "copySign" if class == "java/lang/Math" => Math::CopySign,
            "multiplyHigh" => Math::MultiplyHigh,
            "floor" if is_x86_feature_detected!("sse4.1") => Math::Floor,
            "ceil" if is_x86_feature_detected!("sse4.1") => Math::Ceil,
            "rint" if is_x86_feature_detected!("sse4.1") => Math::Rint,
            "fma" if is_x86_feature_detected!("fma") => Math::Fma,
            _ => return None,
        },
        ("java/lang/Integer" | "java/lang/Long", "reverseBytes") => Math::ReverseBytes,
        ("java/lang/Integer" | "java/lang/Long", "rotateLeft") => Math::RotateLeft,
        ("java/lang/Integer" | "java/lang/Long", "rotateRight") => Math::RotateRight,
        _ => return None,
    };
    Some(Op::Math(math))
}

/// `StrictMath`'s natives, and those that the VM gives `Math`, never look at their `JNIEnv` or their class.
pub fn is_plain_function(class: &str, method: &MethodInfo) -> bool {
    matches!(class, "java/lang/StrictMath" | "java/lang/Math") && method.code.is_none()
}

impl Translator<'_> {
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
        let boxed = self.inline_or_call(call)?;
        if let Some(boxed) = boxed.filter(|_| self.optimizes()) {
            self.editor.refine(boxed, Type::instance_of_exactly(call.facts.holder));
            self.boxes.insert(boxed, call.args[0]);
        }
        Ok(boxed)
    }

    /// These give an int for a long too.
    pub(super) fn count_bits(&mut self, call: Call) -> Flow<Option<Value>> {
        let op = match &*call.facts.info.name {
            "numberOfLeadingZeros" => Math::LeadingZeros,
            "numberOfTrailingZeros" => Math::TrailingZeros,
            _ => Math::BitCount,
        };
        let count = self.editor.pure(Op::Math(op), self.editor.graph.kind(call.args[0]), call.args);
        Ok(Some(self.editor.convert(count, BasicType::Int)))
    }
}
