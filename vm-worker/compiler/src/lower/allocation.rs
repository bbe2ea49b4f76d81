//! Allocates from the thread's buffer, whose memory is zeroed already.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use vm_classfile::BasicType;

use super::{Lowering, TRUSTED};
use crate::abi::{
    ARRAY_BASE_OFFSET, ARRAY_LENGTH_OFFSET, CLASS_OFFSET, MAX_INLINE_ALLOCATION, OBJECT_ALIGNMENT, RuntimeCall,
};
use crate::arch;
use crate::graph::{Op, Value};

/// The size of a buffer. The next one mostly follows this one, and is zeroed at once: far sooner if it is in the cache.
const PREFETCH_DISTANCE: i32 = 32 << 10;

impl Lowering<'_> {
    pub(super) fn allocate(&mut self, value: Value) {
        let args = self.operands(value);
        let slow = self.begin_fast_path();
        self.count_down(value, slow);
        match self.graph.op(value) {
            Op::New(class) => {
                let (size, class) = (self.vm.class(class).instance_size, self.int(class.0 as i32));
                if size > MAX_INLINE_ALLOCATION {
                    let always = self.int(1);
                    self.divert_if(always, slow);
                }
                let size = self.long(size.into());
                let object = self.bump(class, size, slow);
                self.end_fast_path(value, slow, RuntimeCall::NewInstance, &[class], Some(object));
            }
            Op::NewArray(element) => {
                let size = self.array_size(element, args[1], slow);
                let array = self.bump(args[0], size, slow);
                self.cursor.ins().store(TRUSTED, args[1], array, ARRAY_LENGTH_OFFSET);
                self.end_fast_path(value, slow, RuntimeCall::NewArray, &args, Some(array));
            }
            op => unreachable!("{op:?} does not allocate"),
        }
        // No thread may see the object before its header.
        arch::release_fence(&mut self.cursor);
        if let Some(reference) = self.reference(value) {
            reference.is_remembered = true;
        }
    }

    fn count_down(&mut self, allocation: Value, slow: ir::Block) {
        let Some(countdowns) = self.abi.thread.sample_countdowns else { return };
        if !self.optimizes() {
            return;
        }
        let is_array = matches!(self.graph.op(allocation), Op::NewArray(_));
        let offset = countdowns + i32::from(is_array) * size_of::<i32>() as i32;
        let (thread, before) = (self.cursor.ins().get_pinned_reg(I64), self.thread_word(I32, offset));
        let after = self.cursor.ins().iadd_imm_s(before, -1);
        self.cursor.ins().store(TRUSTED, after, thread, offset);
        let is_due = self.cursor.ins().icmp_imm_s(IntCC::SignedLessThan, after, 0);
        self.divert_if(is_due, slow);
    }

    /// A negative length counts as too large.
    fn array_size(&mut self, element: BasicType, length: ir::Value, slow: ir::Block) -> ir::Value {
        let (shift, header, alignment) =
            (self.abi.size_shift(element), i64::from(ARRAY_BASE_OFFSET), i64::from(OBJECT_ALIGNMENT));
        let longest = (i64::from(MAX_INLINE_ALLOCATION) - header) >> shift;
        let is_too_large = self.cursor.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, length, longest);
        self.divert_if(is_too_large, slow);
        let length = self.cursor.ins().uextend(I64, length);
        let bytes = self.cursor.ins().ishl_imm_u(length, i64::from(shift));
        let padded = self.cursor.ins().iadd_imm_u(bytes, header + alignment - 1);
        self.cursor.ins().band_imm_s(padded, -alignment)
    }

    fn bump(&mut self, class: ir::Value, size: ir::Value, slow: ir::Block) -> ir::Value {
        let offsets = &self.abi.thread;
        let thread = self.cursor.ins().get_pinned_reg(I64);
        let object = self.cursor.ins().load(I64, TRUSTED, thread, offsets.allocation_cursor);
        let end = self.cursor.ins().iadd(object, size);
        let limit = self.cursor.ins().load(I64, TRUSTED, thread, offsets.allocation_limit);
        let overflows = self.cursor.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        self.divert_if(overflows, slow);
        self.cursor.ins().store(TRUSTED, end, thread, offsets.allocation_cursor);
        self.cursor.ins().store(TRUSTED, class, object, CLASS_OFFSET);
        if self.optimizes() {
            arch::prefetch(&mut self.cursor, end, PREFETCH_DISTANCE);
        }
        object
    }
}
