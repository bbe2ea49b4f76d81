//! Takes and releases locks, thin or inflated, when no thread has to wait or be woken. The runtime has the rest.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder};

use super::{Lowering, TRUSTED};
use crate::abi::{LOCK_ENTRIES, LOCK_INFLATED, LOCK_OFFSET, RuntimeCall};
use crate::graph::{Op, Value};

const ONE_ENTRY: i64 = 1 << LOCK_ENTRIES.trailing_zeros();

impl Lowering<'_> {
    pub(super) fn lock_or_unlock(&mut self, value: Value) {
        let (object, is_lock) = (self.operands(value)[0], self.graph.op(value) == Op::Lock);
        let slow = self.begin_fast_path();
        let (free, token) = (self.int(0), self.thread_word(I32, self.abi.thread.lock_token));
        let (expected, new) = if is_lock { (free, token) } else { (token, free) };
        let word = self.lock_state(object);
        let taken = if self.optimizes() { self.new_block(true) } else { slow };
        let found = self.swap_or_divert(word, expected, new, taken);
        if self.optimizes() {
            let done = self.current();
            self.cursor.goto_bottom(taken);
            let counted = self.cursor.ins().iadd_imm_s(found, if is_lock { ONE_ENTRY } else { -ONE_ENTRY });
            // A count that overflows runs into the token.
            for state in [found, counted] {
                let owner = self.cursor.ins().band_imm_u(state, i64::from(!LOCK_ENTRIES));
                let is_foreign = self.cursor.ins().icmp(IntCC::NotEqual, owner, token);
                self.divert_if(is_foreign, slow);
            }
            self.swap_or_divert(word, found, counted, slow);
            self.cursor.ins().jump(done, &[]);
            self.cursor.goto_bottom(done);
        }
        let call = if is_lock { RuntimeCall::MonitorEnter } else { RuntimeCall::MonitorExit };
        self.end_fast_path(value, slow, call, &[object], None);
    }

    /// The address of the lock word, or of the monitor that it names. If another thread inflates the lock meanwhile,
    /// the swap fails. Locks deflate only at safepoints.
    fn lock_state(&mut self, object: ir::Value) -> ir::Value {
        let header = self.cursor.ins().iadd_imm_s(object, i64::from(LOCK_OFFSET));
        let word = self.cursor.ins().load(I32, TRUSTED, header, 0);
        let word = self.cursor.ins().uextend(I64, word);
        let is_inflated = self.cursor.ins().band_imm_u(word, i64::from(LOCK_INFLATED));
        let monitor = self.cursor.ins().iadd_imm_s(word, -i64::from(LOCK_INFLATED));
        // After a branch, unlike a conditional move, the swap need not wait for the load.
        let (inflated, found) = (self.new_block(true), self.next_block());
        self.cursor.ins().brif(is_inflated, inflated, &[], found, &[BlockArg::Value(header)]);
        self.cursor.goto_bottom(inflated);
        self.cursor.ins().jump(found, &[BlockArg::Value(monitor)]);
        self.cursor.goto_bottom(found);
        self.cursor.func.dfg.append_block_param(found, I64)
    }

    /// Gives what the word held.
    fn swap_or_divert(&mut self, word: ir::Value, expected: ir::Value, new: ir::Value, other: ir::Block) -> ir::Value {
        let found = self.cursor.ins().atomic_cas(TRUSTED, word, expected, new);
        let has_failed = self.cursor.ins().icmp(IntCC::NotEqual, found, expected);
        self.divert_if(has_failed, other);
        found
    }
}
