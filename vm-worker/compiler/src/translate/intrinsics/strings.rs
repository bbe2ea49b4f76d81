//! Searching, ordering and encoding the contents of strings, whose arrays hold one byte or two for each char.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::kernels::Span;
use crate::abi::{ARRAY_BASE_OFFSET, RuntimeCall};
use crate::graph::{Math, Op, Place, Relation, Value};
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};

fn contents(read_as: BasicType, array: Value, start: Value, count: Value) -> Span {
    Span { read_as, ..Span::of(BasicType::Byte, array, start, count) }
}

impl Translator<'_> {
    fn char_count(&mut self, array: Value, unit: BasicType) -> Flow<Value> {
        self.guard_not_null(array)?;
        let length = self.editor.array_length(array);
        Ok(self.editor.binary_with(BinaryOp::Shr, length, self.vm.abi().size_shift(unit).into()))
    }

    /// A kernel's position within a span as one within its array. −1 stays.
    fn position_after(&mut self, start: Value, found: Value) -> Flow<Option<Value>> {
        let (position, zero) = (self.editor.binary(BinaryOp::Add, start, found), self.editor.int(0));
        let is_absent = self.editor.test(Relation::Less, found, zero);
        Ok(Some(self.editor.select(is_absent, found, position)))
    }

    /// `indexOfChar`, which takes the contents, a char, a start and an end.
    pub(super) fn find_char(&mut self, call: Call, unit: BasicType) -> Flow<Option<Value>> {
        let &[array, wanted, start, end] = call.args else { return self.inline_or_call(call) };
        let count = self.editor.binary(BinaryOp::Sub, end, start);
        let kernel = if unit == BasicType::Byte { RuntimeCall::FindByte } else { RuntimeCall::FindChar };
        let found = self.kernel(kernel, Some(Kind::Int), &[contents(unit, array, start, count)], &[count, wanted])?;
        self.position_after(start, found)
    }

    /// `indexOf`, which takes a text and a pattern, either alone or each with its count and then a start.
    pub(super) fn find_string(&mut self, call: Call, units: [BasicType; 2]) -> Flow<Option<Value>> {
        let zero = self.editor.int(0);
        let [text, end, pattern, length, start] = match *call.args {
            [text, pattern] => {
                [text, self.char_count(text, units[0])?, pattern, self.char_count(pattern, units[1])?, zero]
            }
            [text, end, pattern, length, start] => [text, end, pattern, length, start],
            _ => return self.inline_or_call(call),
        };
        let count = self.editor.binary(BinaryOp::Sub, end, start);
        let spans = [contents(units[0], text, start, count), contents(units[1], pattern, zero, length)];
        let kernel = match units {
            [BasicType::Byte, _] => RuntimeCall::FindBytes,
            [_, BasicType::Byte] => RuntimeCall::FindBytesInChars,
            _ => RuntimeCall::FindChars,
        };
        let found = self.kernel(kernel, Some(Kind::Int), &spans, &[count, length])?;
        self.position_after(start, found)
    }

    /// `compareTo`, for two strings of one width.
    pub(super) fn compare_strings(&mut self, call: Call, unit: BasicType) -> Flow<Option<Value>> {
        let &[first, second] = call.args else { return self.inline_or_call(call) };
        let counts = [self.char_count(first, unit)?, self.char_count(second, unit)?];
        let common = self.editor.pure(Op::Math(Math::Min), Kind::Int, &counts);
        let (bytes, base) = (self.size_in_bytes(common, unit), self.editor.long(ARRAY_BASE_OFFSET.into()));
        let (position, zero) = (self.mismatch([&[first, base], &[second, base]], bytes), self.editor.long(0));
        let is_prefix = self.editor.test(Relation::Less, position, zero);
        let by_char = |this: &mut Self| {
            let size = 1 << this.vm.abi().size_shift(unit);
            let offset = this.editor.binary_with(BinaryOp::And, position, -size);
            let [left, right] = [first, second].map(|array| {
                let loaded = this.load(Place::Bytes, unit, ARRAY_BASE_OFFSET, &[array, offset]);
                this.editor.binary_with(BinaryOp::And, loaded, (1 << (8 * size)) - 1)
            });
            Ok(Some(this.editor.binary(BinaryOp::Sub, left, right)))
        };
        self.either(is_prefix, 0.3, |this| Ok(Some(this.editor.binary(BinaryOp::Sub, counts[0], counts[1]))), by_char)
    }

    /// `StringUTF16.getChars`, which takes the contents, a start, an end, a destination and its start.
    pub(super) fn copy_chars(&mut self, call: Call) -> Flow<Option<Value>> {
        let &[source, start, end, destination, position] = call.args else { return self.inline_or_call(call) };
        let count = self.editor.binary(BinaryOp::Sub, end, start);
        let spans =
            [Span::of(BasicType::Char, destination, position, count), contents(BasicType::Char, source, start, count)];
        let bytes = self.size_in_bytes(count, BasicType::Char);
        self.kernel(RuntimeCall::CopyBytes, None, &spans, &[bytes]).map(|_| None)
    }

    pub(super) fn inflate(&mut self, call: Call) -> Flow<Option<Value>> {
        self.recode(call, RuntimeCall::Inflate, &call.args[4..])
    }

    /// If a char does not fit, some updates of the library answer zero and others its index, so the library answers.
    pub(super) fn compress(&mut self, call: Call) -> Flow<Option<Value>> {
        let copied = self.encode(call, u8::MAX)?.expect("the kernel gives a count");
        let is_whole = self.editor.test(Relation::Equal, copied, call.args[4]);
        self.either(is_whole, 0.9, |_| Ok(Some(copied)), |this| this.call_directly(call))
    }

    /// The encoders' loops, which copy chars to bytes until one is above `highest`.
    pub(super) fn encode(&mut self, call: Call, highest: u8) -> Flow<Option<Value>> {
        let highest = self.editor.int(highest.into());
        self.recode(call, RuntimeCall::Encode, &[call.args[4], highest])
    }
}
