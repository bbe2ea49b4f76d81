//! Checksums, digests and Base64, which the runtime does with special or wide instructions.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::kernels::Span;
use crate::abi::RuntimeCall;
use crate::graph::{Relation, Value};
use crate::output::Reason;
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};

const SHA_BLOCK_WORDS: i32 = 16;

impl Translator<'_> {
    /// Takes the checksum so far, an array and a start, and then a count, but for CRC-32C an end.
    pub(super) fn checksum(&mut self, call: Call, kernel: RuntimeCall) -> Flow<Option<Value>> {
        let &[sum, array, start, last] = call.args else { return self.inline_or_call(call) };
        let count = if kernel == RuntimeCall::Crc32c { self.editor.binary(BinaryOp::Sub, last, start) } else { last };
        self.kernel(kernel, Some(Kind::Int), &[Span::of(BasicType::Byte, array, start, count)], &[count, sum]).map(Some)
    }

    /// `implCompress0`, which mixes one block into the receiver's `state` of so many words.
    pub(super) fn digest_block(
        &mut self,
        call: Call,
        kernel: RuntimeCall,
        word: BasicType,
        words: i32,
    ) -> Flow<Option<Value>> {
        let &[digest, array, start] = call.args else { return self.inline_or_call(call) };
        let state = self.library_field(call.facts.holder, "state", digest)?;
        let [zero, words, bytes] =
            [0, words, SHA_BLOCK_WORDS << self.vm.abi().size_shift(word)].map(|number| self.editor.int(number));
        let spans = [Span::of(word, state, zero, words), Span::of(BasicType::Byte, array, start, bytes)];
        self.kernel(kernel, None, &spans, &[]).map(|_| None)
    }

    fn guard_distinct(&mut self, source: Value, destination: Value) -> Flow<()> {
        let differ = !self.editor.test(Relation::Equal, source, destination);
        self.guard(differ, Reason::Intrinsic)
    }

    /// `Encoder.encodeBlock`, whose caller passes whole groups of three bytes.
    pub(super) fn encode_base64(&mut self, call: Call) -> Flow<Option<Value>> {
        let &[_, bytes, start, end, text, position, is_url] = call.args else { return self.inline_or_call(call) };
        self.guard_distinct(bytes, text)?;
        let count = self.editor.binary(BinaryOp::Sub, end, start);
        let groups = self.editor.binary_with(BinaryOp::Div, count, 3);
        let length = self.editor.binary_with(BinaryOp::Shl, groups, 2);
        let spans = [Span::of(BasicType::Byte, bytes, start, count), Span::of(BasicType::Byte, text, position, length)];
        self.kernel(RuntimeCall::EncodeBase64, None, &spans, &[count, is_url]).map(|_| None)
    }

    /// `Decoder.decodeBlock`. Its caller decodes whatever this leaves.
    pub(super) fn decode_base64(&mut self, call: Call) -> Flow<Option<Value>> {
        let &[_, text, start, end, bytes, position, is_url, _] = call.args else { return self.inline_or_call(call) };
        self.guard_not_null(bytes)?;
        self.guard_distinct(bytes, text)?;
        let length = self.editor.array_length(bytes);
        let (count, room) =
            (self.editor.binary(BinaryOp::Sub, end, start), self.editor.binary(BinaryOp::Sub, length, position));
        let spans = [Span::of(BasicType::Byte, text, start, count), Span::of(BasicType::Byte, bytes, position, room)];
        self.kernel(RuntimeCall::DecodeBase64, Some(Kind::Int), &spans, &[count, room, is_url]).map(Some)
    }
}
