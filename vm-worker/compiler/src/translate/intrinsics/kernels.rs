//! Loops over primitive arrays that the runtime does with wider instructions.
//!
//! The runtime checks nothing, so each speculates that its ranges are inside their arrays. Where that has failed, the
//! library's own code runs.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use crate::abi::{ARRAY_BASE_OFFSET, RuntimeCall};
use crate::graph::{Access, Args, Op, Place, Relation, Value};
use crate::output::Reason;
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};
use crate::vm::ClassId;

/// Some elements of an array.
#[derive(Clone, Copy)]
pub struct Span {
    pub array: Value,
    pub start: Value,
    pub count: Value,
    /// What the array holds, and what it is read as: a string keeps its chars in an array of bytes.
    pub holds: BasicType,
    pub read_as: BasicType,
}

impl Span {
    pub fn of(element: BasicType, array: Value, start: Value, count: Value) -> Span {
        Span { array, start, count, holds: element, read_as: element }
    }
}

impl Translator<'_> {
    pub(super) fn guard_not_null(&mut self, object: Value) -> Flow<()> {
        let is_present = !self.editor.is_zero(object);
        self.guard(is_present, Reason::Intrinsic)
    }

    pub(super) fn guard_not_less(&mut self, left: Value, right: Value) -> Flow<()> {
        let holds = !self.editor.test(Relation::Less, left, right);
        self.guard(holds, Reason::Intrinsic)
    }

    /// A library that lacks the field runs its own code.
    pub(super) fn library_access(&mut self, class: ClassId, name: &str) -> Flow<Access> {
        match self.vm.instance_fields(class).into_iter().find(|field| field.name == name) {
            Some(field) => Ok(Access::plain(Place::Field, field.basic_type, field.offset)),
            None => self.leave(Reason::Intrinsic),
        }
    }

    pub(super) fn library_field(&mut self, class: ClassId, name: &str, object: Value) -> Flow<Value> {
        let access = self.library_access(class, name)?;
        Ok(self.emit(Op::Load(access), Some(access.basic_type.kind()), &[object]))
    }

    pub(super) fn guard_inside(&mut self, span: Span) -> Flow<()> {
        self.guard_not_null(span.array)?;
        let (signs, zero) = (self.editor.binary(BinaryOp::Or, span.start, span.count), self.editor.int(0));
        self.guard_not_less(signs, zero)?;
        let [holds, read_as] = [span.holds, span.read_as].map(|element| self.vm.abi().size_shift(element));
        let length = self.editor.array_length(span.array);
        let length = self.editor.binary_with(BinaryOp::Shr, length, (read_as - holds).into());
        let last_start = self.editor.binary(BinaryOp::Sub, length, span.count);
        self.guard_not_less(last_start, span.start)
    }

    pub(super) fn size_in_bytes(&mut self, count: Value, element: BasicType) -> Value {
        let wide = self.editor.convert(count, BasicType::Long);
        self.editor.binary_with(BinaryOp::Shl, wide, self.vm.abi().size_shift(element).into())
    }

    /// Calls the runtime with the spans' addresses, and then the other arguments.
    pub(super) fn kernel(
        &mut self,
        call: RuntimeCall,
        result: Option<Kind>,
        spans: &[Span],
        rest: &[Value],
    ) -> Flow<Value> {
        for &span in spans {
            self.guard_inside(span)?;
        }
        let address = |span: &Span| {
            let distance = self.size_in_bytes(span.start, span.read_as);
            let offset = self.editor.binary_with(BinaryOp::Add, distance, ARRAY_BASE_OFFSET.into());
            self.emit(Op::Address, Some(Kind::Long), &[span.array, offset])
        };
        let args: Args = spans.iter().map(address).chain(rest.iter().copied()).collect();
        Ok(self.emit(Op::Runtime(call), result, &args))
    }

    pub(super) fn count_positives(&mut self, call: Call) -> Flow<Value> {
        let span = Span::of(BasicType::Byte, call.args[0], call.args[1], call.args[2]);
        self.kernel(RuntimeCall::CountPositives, Some(Kind::Int), &[span], &[span.count])
    }

    pub(super) fn has_negatives(&mut self, call: Call) -> Flow<Option<Value>> {
        let positives = self.count_positives(call)?;
        let has_none = self.editor.test(Relation::Equal, positives, call.args[2]);
        self.answer(!has_none)
    }

    /// `vectorizedHashCode`, which takes an array, a start, a count, the hash so far, and how to read the elements.
    pub(super) fn hash_elements(&mut self, call: Call) -> Flow<Option<Value>> {
        use BasicType::{Byte, Char, Int, Short};
        let &[array, start, count, initial, type_code] = call.args else { return self.inline_or_call(call) };
        // The codes are those of `newarray` (JVMS 6.5). That of booleans stands for bytes without a sign.
        let (holds, read_as, kernel) = match (self.element_of(array), self.editor.graph.as_integer(type_code)) {
            (Some((Byte, _)), Some(4)) => (Byte, Byte, RuntimeCall::HashUnsignedBytes),
            (Some((holds @ (Byte | Char), _)), Some(5)) => (holds, Char, RuntimeCall::HashChars),
            (Some((Byte, _)), Some(8)) => (Byte, Byte, RuntimeCall::HashBytes),
            (Some((Short, _)), Some(9)) => (Short, Short, RuntimeCall::HashShorts),
            (Some((Int, _)), Some(10)) => (Int, Int, RuntimeCall::HashInts),
            _ => return self.inline_or_call(call),
        };
        let span = Span { array, start, count, holds, read_as };
        self.kernel(kernel, Some(Kind::Int), &[span], &[count, initial]).map(Some)
    }

    /// `inflate`, `compress` and their kin, which take a source, its start, a destination, its start and a count.
    pub(super) fn recode(&mut self, call: Call, kernel: RuntimeCall, rest: &[Value]) -> Flow<Option<Value>> {
        let holds = if call.facts.info.descriptor.contains("[C") { BasicType::Char } else { BasicType::Byte };
        let mut spans = [0, 2].map(|at| Span::of(BasicType::Byte, call.args[at], call.args[at + 1], call.args[4]));
        let wide = &mut spans[if kernel == RuntimeCall::Inflate { 1 } else { 0 }];
        (wide.holds, wide.read_as) = (holds, BasicType::Char);
        let result = self.kernel(kernel, call.result_kind(), &spans, rest)?;
        Ok(call.result_kind().map(|_| result))
    }

    /// `BigInteger.implMultiplyToLen`, which makes an array for the product unless it is given one that is long enough.
    pub(super) fn multiply_magnitudes(&mut self, call: Call) -> Flow<Option<Value>> {
        let (args, ints) = (call.args, self.vm.primitive_array_class(BasicType::Int));
        let length = self.editor.binary(BinaryOp::Add, args[1], args[3]);
        let make = |this: &mut Self| Ok(Some(this.new_array(ints, length)));
        let is_missing = self.editor.is_zero(args[4]);
        let product = self.either(is_missing, 0.5, make, |this| {
            let room = this.editor.array_length(args[4]);
            let is_short = this.editor.test(Relation::Less, room, length);
            this.either(is_short, 0.5, make, |_| Ok(Some(args[4])))
        })?;
        self.multiply_into([(args[0], args[1]), (args[2], args[3]), (product.expect("every way gives one"), length)])
    }

    pub(super) fn square_magnitude(&mut self, call: Call) -> Flow<Option<Value>> {
        let (factor, length) = ((call.args[0], call.args[1]), self.editor.binary_with(BinaryOp::Shl, call.args[1], 1));
        self.multiply_into([factor, factor, (call.args[2], length)])
    }

    /// Two factors and the product, each an array and a count.
    fn multiply_into(&mut self, numbers: [(Value, Value); 3]) -> Flow<Option<Value>> {
        let zero = self.editor.int(0);
        let spans = numbers.map(|(array, count)| Span::of(BasicType::Int, array, zero, count));
        self.kernel(RuntimeCall::Multiply, None, &spans, &[numbers[0].1, numbers[1].1])?;
        Ok(Some(numbers[2].0))
    }

    /// `implMontgomeryMultiply` and `implMontgomerySquare`, which has one factor fewer.
    pub(super) fn montgomery(&mut self, call: Call) -> Flow<Option<Value>> {
        let &[.., second, modulus, length, inverse, product] = call.args else { return self.inline_or_call(call) };
        let zero = self.editor.int(0);
        let spans = [call.args[0], second, modulus, product].map(|array| Span::of(BasicType::Int, array, zero, length));
        self.kernel(RuntimeCall::MontgomeryMultiply, None, &spans, &[length, inverse]).map(|_| Some(product))
    }
}
