//! Arithmetic that the processor has instructions for.

use vm_classfile::{BasicType, MethodInfo};

use crate::graph::{Math, Op, Type, Value};
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};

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

impl Translator<'_> {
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
