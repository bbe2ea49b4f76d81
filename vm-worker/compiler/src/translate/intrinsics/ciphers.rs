//! AES with its modes, GCM's hash and ChaCha20, which the runtime does several blocks at a time.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::kernels::Span;
use crate::abi::{CHACHA20_BATCH_BYTES, RuntimeCall};
use crate::graph::{Op, Value};
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};
use crate::vm::ClassId;

const AES_BLOCK_BYTES: i32 = 16;
/// The round keys of AES-128.
const FEWEST_AES_KEY_WORDS: i32 = 44;
const CHACHA20_STATE_WORDS: i32 = 16;

impl Translator<'_> {
    fn first_elements(&mut self, element: BasicType, array: Value, count: i32) -> Span {
        Span::of(element, array, self.editor.int(0), self.editor.int(count))
    }

    /// What an `AESCrypt` has in `K`.
    fn round_keys(&mut self, class: ClassId, cipher: Value) -> Flow<Span> {
        let keys = self.library_field(class, "K", cipher)?;
        self.guard_not_null(keys)?;
        let (words, fewest) = (self.editor.array_length(keys), self.editor.int(FEWEST_AES_KEY_WORDS));
        self.guard_not_less(words, fewest)?;
        Ok(Span::of(BasicType::Int, keys, self.editor.int(0), words))
    }

    /// `implEncryptBlock` or `implDecryptBlock`.
    pub(super) fn aes_block(&mut self, call: Call, kernel: RuntimeCall) -> Flow<Option<Value>> {
        let &[cipher, input, from, output, to] = call.args else { return self.inline_or_call(call) };
        let (keys, bytes) = (self.round_keys(call.facts.holder, cipher)?, self.editor.int(AES_BLOCK_BYTES));
        let spans = [keys, Span::of(BasicType::Byte, input, from, bytes), Span::of(BasicType::Byte, output, to, bytes)];
        self.kernel(kernel, None, &spans, &[keys.count, bytes]).map(|_| None)
    }

    /// A mode's loop over the blocks, if its cipher is AES. `blocks` names the fields with what it keeps between calls.
    pub(super) fn aes_mode(&mut self, call: Call, kernel: RuntimeCall, blocks: &[&str]) -> Flow<Option<Value>> {
        let aes = self.vm.boot_class("com/sun/crypto/provider/AESCrypt");
        let (Some(aes), &[mode, input, from, length, output, to]) = (aes, call.args) else {
            return self.inline_or_call(call);
        };
        let class = call.facts.holder;
        let cipher = self.library_field(class, "embeddedCipher", mode)?;
        let is_aes = self.editor.is_instance(cipher, aes, false);
        let by_kernel = |this: &mut Self| {
            let keys = this.round_keys(aes, cipher)?;
            let [input, output] = [(input, from), (output, to)].map(|it| Span::of(BasicType::Byte, it.0, it.1, length));
            let mut spans = vec![keys, input, output];
            for name in blocks {
                let block = this.library_field(class, name, mode)?;
                spans.push(this.first_elements(BasicType::Byte, block, AES_BLOCK_BYTES));
            }
            if kernel == RuntimeCall::AesCounterMode {
                let (access, used) = (this.library_access(class, "used")?, this.library_field(class, "used", mode)?);
                let used = this.kernel(kernel, Some(Kind::Int), &spans, &[keys.count, length, used])?;
                this.emit(Op::Store(access), None, &[mode, used]);
            } else {
                this.kernel(kernel, None, &spans, &[keys.count, length])?;
            }
            Ok(Some(length))
        };
        self.either(is_aes, 0.5, by_kernel, |this| this.call_directly(call))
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

    /// `implChaCha20Block`, whose caller takes as many blocks of the key stream as it is given.
    pub(super) fn chacha20(&mut self, call: Call) -> Flow<Option<Value>> {
        let &[state, stream] = call.args else { return self.inline_or_call(call) };
        let state = self.first_elements(BasicType::Int, state, CHACHA20_STATE_WORDS);
        let stream = self.first_elements(BasicType::Byte, stream, CHACHA20_BATCH_BYTES as i32);
        self.kernel(RuntimeCall::ChaCha20, None, &[state, stream], &[]).map(|_| Some(stream.count))
    }
}
