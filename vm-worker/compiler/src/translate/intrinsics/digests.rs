//! Checksums, digests, ciphers and Base64, which the runtime does with special or wide instructions.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::kernels::Span;
use crate::abi::RuntimeCall;
use crate::graph::{Place, Value};
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};

const SHA_BLOCK_WORDS: i32 = 16;
const AES_BLOCK_BYTES: i32 = 16;
/// The round keys of AES-128.
const FEWEST_AES_KEY_WORDS: i32 = 44;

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
        let field = self.vm.instance_fields(call.facts.holder).into_iter().find(|field| field.name == "state");
        let (Some(field), &[digest, array, start]) = (field, call.args) else { return self.inline_or_call(call) };
        let state = self.load(Place::Field, BasicType::Reference, field.offset, &[digest]);
        let [zero, words, bytes] =
            [0, words, SHA_BLOCK_WORDS << self.vm.abi().size_shift(word)].map(|number| self.editor.int(number));
        let spans = [Span::of(word, state, zero, words), Span::of(BasicType::Byte, array, start, bytes)];
        self.kernel(kernel, None, &spans, &[]).map(|_| None)
    }

    /// `implEncryptBlock` or `implDecryptBlock`, with the round keys that the receiver has in `K`.
    pub(super) fn aes_block(&mut self, call: Call, kernel: RuntimeCall) -> Flow<Option<Value>> {
        let field = self.vm.instance_fields(call.facts.holder).into_iter().find(|field| field.name == "K");
        let (Some(field), &[cipher, input, from, output, to]) = (field, call.args) else {
            return self.inline_or_call(call);
        };
        let keys = self.load(Place::Field, BasicType::Reference, field.offset, &[cipher]);
        self.guard_not_null(keys)?;
        let [zero, bytes, fewest] = [0, AES_BLOCK_BYTES, FEWEST_AES_KEY_WORDS].map(|number| self.editor.int(number));
        let words = self.editor.array_length(keys);
        self.guard_not_less(words, fewest)?;
        let spans = [
            Span::of(BasicType::Int, keys, zero, words),
            Span::of(BasicType::Byte, input, from, bytes),
            Span::of(BasicType::Byte, output, to, bytes),
        ];
        self.kernel(kernel, None, &spans, &[words]).map(|_| None)
    }

    /// `GHASH.processBlocks`.
    pub(super) fn ghash(&mut self, call: Call) -> Flow<Option<Value>> {
        let &[data, start, blocks, state, subkey] = call.args else { return self.inline_or_call(call) };
        let [zero, two, most] = [0, 2, i32::MAX / AES_BLOCK_BYTES].map(|number| self.editor.int(number));
        self.guard_not_less(blocks, zero)?;
        self.guard_not_less(most, blocks)?;
        let bytes = self.editor.binary_with(BinaryOp::Mul, blocks, AES_BLOCK_BYTES.into());
        let spans = [
            Span::of(BasicType::Long, state, zero, two),
            Span::of(BasicType::Long, subkey, zero, two),
            Span::of(BasicType::Byte, data, start, bytes),
        ];
        self.kernel(RuntimeCall::Ghash, None, &spans, &[blocks]).map(|_| None)
    }

    /// `Encoder.encodeBlock`, whose caller passes whole groups of three bytes.
    pub(super) fn encode_base64(&mut self, call: Call) -> Flow<Option<Value>> {
        let &[_, bytes, start, end, text, position, is_url] = call.args else { return self.inline_or_call(call) };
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
        let length = self.editor.array_length(bytes);
        let (count, room) =
            (self.editor.binary(BinaryOp::Sub, end, start), self.editor.binary(BinaryOp::Sub, length, position));
        let spans = [Span::of(BasicType::Byte, text, start, count), Span::of(BasicType::Byte, bytes, position, room)];
        self.kernel(RuntimeCall::DecodeBase64, Some(Kind::Int), &spans, &[count, room, is_url]).map(Some)
    }
}
