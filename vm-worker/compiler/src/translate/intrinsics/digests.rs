//! Checksums and digests that the processor has instructions for.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::kernels::Span;
use crate::abi::RuntimeCall;
use crate::graph::{Place, Value};
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};

const SHA_BLOCK_BYTES: i32 = 64;

impl Translator<'_> {
    /// Takes the checksum so far, an array and a start, and then a count for CRC-32 but an end for CRC-32C.
    pub(super) fn checksum(&mut self, call: Call, kernel: RuntimeCall) -> Flow<Option<Value>> {
        let &[sum, array, start, last] = call.args else { return self.inline_or_call(call) };
        let count = if kernel == RuntimeCall::Crc32 { last } else { self.editor.binary(BinaryOp::Sub, last, start) };
        self.kernel(kernel, Some(Kind::Int), &[Span::of(BasicType::Byte, array, start, count)], &[count, sum]).map(Some)
    }

    /// `implCompress0`, which mixes one block into the receiver's `state` of so many ints.
    pub(super) fn digest_block(&mut self, call: Call, kernel: RuntimeCall, words: i32) -> Flow<Option<Value>> {
        let field = self.vm.instance_fields(call.facts.holder).into_iter().find(|field| field.name == "state");
        let (Some(field), &[digest, array, start]) = (field, call.args) else { return self.inline_or_call(call) };
        let state = self.load(Place::Field, BasicType::Reference, field.offset, &[digest]);
        let [zero, words, bytes] = [0, words, SHA_BLOCK_BYTES].map(|number| self.editor.int(number));
        let spans = [Span::of(BasicType::Int, state, zero, words), Span::of(BasicType::Byte, array, start, bytes)];
        self.kernel(kernel, None, &spans, &[]).map(|_| None)
    }
}
