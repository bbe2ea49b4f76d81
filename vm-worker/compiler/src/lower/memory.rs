//! Loads, stores, atomic updates and the write barrier.
//!
//! An ordered load is Cranelift's atomic one, which acquires and is never merged with an earlier one. A volatile store
//! is an exchange. Anything else that releases has [`arch::release_fence`] before it.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder, MemFlagsData};
use vm_classfile::BasicType;
use vm_classfile::bytecode::BinaryOp;

use super::{Lowering, TRUSTED, type_of};
use crate::abi::{ARRAY_LENGTH_OFFSET, CLASS_OFFSET, COMPRESSION_SHIFT, HASH_OFFSET, RuntimeCall};
use crate::arch;
use crate::graph::{Access, Barrier, Op, Order, Place, Value};

/// `Unsafe` may be given any offset.
pub(super) const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();
/// The constants in an index that can become part of the address. With any of them, a sum that has wrapped around is
/// no valid index, since it is negative or the greatest int.
const DISPLACEMENTS: std::ops::RangeInclusive<i64> = -1..=1 << 16;

impl Lowering<'_> {
    /// `None` if the node does not touch memory.
    pub(super) fn access_memory(&mut self, value: Value) -> Option<ir::Value> {
        let word = |place, offset| Access::plain(place, BasicType::Int, offset);
        Some(match self.graph.op(value) {
            Op::Load(access) => self.load(value, access),
            Op::ClassOf => self.load(value, word(Place::Field, CLASS_OFFSET)),
            Op::ArrayLength => self.load(value, word(Place::Field, ARRAY_LENGTH_OFFSET)),
            Op::MirroredClass => self.load(value, word(Place::Field, self.abi.fields.mirror_class)),
            Op::Mirror => {
                let slot = self.load(value, word(Place::Metadata, self.abi.class.mirror_slot));
                let slot = self.cursor.ins().uextend(I64, slot);
                self.cursor.ins().load(I64, TRUSTED, slot, 0)
            }
            Op::Address => self.address(value, word(Place::Unsafe, 0)),
            Op::Count => {
                let address = self.operands(value)[0];
                let count = self.cursor.ins().load(I32, TRUSTED, address, 0);
                let count = self.cursor.ins().iadd_imm_u(count, 1);
                self.cursor.ins().store(TRUSTED, count, address, 0);
                count
            }
            Op::CompareExchange(basic_type) | Op::Exchange(basic_type) => self.update(value, basic_type),
            Op::FetchAdd => self.update(value, BasicType::Long),
            _ => return None,
        })
    }

    /// An address below 2 GiB, which the graph holds as an int.
    pub(super) fn address_in(&mut self, value: Value) -> ir::Value {
        if let Some(address) = self.graph.as_integer(value) {
            return self.long(address);
        }
        let address = self.operand(value);
        self.cursor.ins().uextend(I64, address)
    }

    /// The `i` and the 1 of `a[i + 1]`, so that the accesses of an unrolled loop share one register. An index with more
    /// uses than a load and a store is computed anyway.
    fn split_index(&self, value: Value, access: Access) -> Option<(Value, i32)> {
        if access.place != Place::Element || !self.optimizes() {
            return None;
        }
        let index = self.graph.args(value)[1];
        let (Op::Binary(BinaryOp::Add), &[variable, addend]) = (self.graph.op(index), self.graph.args(index)) else {
            return None;
        };
        let addend = self.graph.as_integer(addend)?;
        (DISPLACEMENTS.contains(&addend) && self.liveness.use_counts[index] <= 2).then_some((variable, addend as i32))
    }

    /// With the offset that goes with [`address`](Self::address).
    fn displaced(&self, value: Value, access: Access) -> Access {
        let Some((_, elements)) = self.split_index(value, access) else { return access };
        Access { offset: access.offset + (elements << self.abi.size_shift(access.basic_type)), ..access }
    }

    /// Without the access's offset.
    fn address(&mut self, value: Value, access: Access) -> ir::Value {
        let args = self.graph.args(value);
        if matches!(access.place, Place::Thread | Place::ThreadIdentity) {
            return self.cursor.ins().get_pinned_reg(I64);
        }
        let base = self.operand(args[0]);
        let distance = match access.place {
            Place::Element => {
                let index = if let Some((variable, _)) = self.split_index(value, access) {
                    let variable = self.operand(variable);
                    self.cursor.ins().sextend(I64, variable)
                } else {
                    let index = self.operand(args[1]);
                    self.cursor.ins().uextend(I64, index)
                };
                self.cursor.ins().ishl_imm_u(index, i64::from(self.abi.size_shift(access.basic_type)))
            }
            Place::Unsafe | Place::Bytes => self.operand(args[1]),
            _ if self.type_of_lowered(base) == I32 => return self.address_in(args[0]),
            _ => return base,
        };
        // If both are shifts, as a decoded reference is, Cranelift makes the first one the address's scale.
        self.cursor.ins().iadd(distance, base)
    }

    fn is_compressed(&self, access: Access) -> bool {
        access.basic_type == BasicType::Reference && access.place.is_in_heap() && self.abi.compressed_references
    }

    fn stored_type(&self, access: Access) -> ir::Type {
        match access.basic_type {
            BasicType::Boolean | BasicType::Byte => I8,
            BasicType::Char | BasicType::Short => I16,
            _ if self.is_compressed(access) => I32,
            other => type_of(other.kind()),
        }
    }

    fn encode(&mut self, value: Value, access: Access) -> ir::Value {
        let (mut lowered, stored) = (self.operand(value), self.stored_type(access));
        if self.is_compressed(access) {
            lowered = self.cursor.ins().ushr_imm_u(lowered, i64::from(COMPRESSION_SHIFT));
        }
        if self.type_of_lowered(lowered) == stored { lowered } else { self.cursor.ins().ireduce(stored, lowered) }
    }

    fn decode(&mut self, stored: ir::Value, access: Access) -> ir::Value {
        if self.is_compressed(access) {
            let wide = self.cursor.ins().uextend(I64, stored);
            return self.cursor.ins().ishl_imm_u(wide, i64::from(COMPRESSION_SHIFT));
        }
        if self.type_of_lowered(stored).bits() < 32 { self.widen(stored, access.basic_type) } else { stored }
    }

    fn load(&mut self, value: Value, access: Access) -> ir::Value {
        let access = self.displaced(value, access);
        let (address, stored) = (self.address(value, access), self.stored_type(access));
        if access.order == Order::Plain && self.is_compressed(access) {
            // A separate extension would cost a move.
            let wide = self.cursor.ins().uload32(UNALIGNED, address, access.offset);
            return self.cursor.ins().ishl_imm_u(wide, i64::from(COMPRESSION_SHIFT));
        }
        let loaded = if access.order == Order::Plain {
            self.cursor.ins().load(stored, UNALIGNED, address, access.offset)
        } else {
            let address = self.cursor.ins().iadd_imm_s(address, i64::from(access.offset));
            let bits = self.cursor.ins().atomic_load(stored.as_int(), UNALIGNED, address);
            self.reinterpret(bits, stored)
        };
        self.decode(loaded, access)
    }

    pub(super) fn store(&mut self, value: Value, access: Access) {
        let (args, access) = (self.graph.args(value), self.displaced(value, access));
        let stored = args[args.len() - 1];
        let (address, encoded) = (self.address(value, access), self.encode(stored, access));
        if access.order == Order::Volatile {
            // An exchange is cheaper than a store and a fence.
            let width = self.stored_type(access).as_int();
            let (address, bits) =
                (self.cursor.ins().iadd_imm_s(address, i64::from(access.offset)), self.reinterpret(encoded, width));
            self.cursor.ins().atomic_rmw(width, UNALIGNED, AtomicRmwOp::Xchg, address, bits);
        } else {
            if access.order == Order::Release {
                arch::release_fence(&mut self.cursor);
            }
            self.cursor.ins().store(UNALIGNED, encoded, address, access.offset);
        }
        self.write_barrier(args[0], address, stored, access);
    }

    fn update(&mut self, value: Value, basic_type: BasicType) -> ir::Value {
        let (op, args) = (self.graph.op(value), self.graph.args(value));
        let access = Access::plain(Place::Unsafe, basic_type, 0);
        let (address, stored) = (self.address(value, access), args[args.len() - 1]);
        let new = if op == Op::FetchAdd { self.operand(stored) } else { self.encode(stored, access) };
        let width = self.type_of_lowered(new);
        let old = match op {
            Op::FetchAdd => return self.cursor.ins().atomic_rmw(width, UNALIGNED, AtomicRmwOp::Add, address, new),
            Op::Exchange(_) => self.cursor.ins().atomic_rmw(width, UNALIGNED, AtomicRmwOp::Xchg, address, new),
            _ => {
                let expected = self.encode(args[2], access);
                self.cursor.ins().atomic_cas(UNALIGNED, address, expected, new)
            }
        };
        self.write_barrier(args[0], address, stored, access);
        self.decode(old, access)
    }

    pub(super) fn fence(&mut self, barrier: Barrier) {
        let thread = self.cursor.ins().get_pinned_reg(I64);
        let scratch = self.cursor.ins().iadd_imm_s(thread, i64::from(self.abi.thread.result));
        if barrier == Barrier::Full {
            let zero = self.long(0);
            self.cursor.ins().atomic_rmw(I64, TRUSTED, AtomicRmwOp::Add, scratch, zero);
            return;
        }
        // Cranelift moves no access across an atomic one.
        self.cursor.ins().atomic_load(I64, TRUSTED, scratch);
        if barrier == Barrier::Release {
            arch::release_fence(&mut self.cursor);
        }
    }

    fn mark_card(&mut self, address: ir::Value, offset: i32) {
        let cards = &self.abi.cards;
        let distance = self.cursor.ins().iadd_imm_s(address, i64::from(offset) - cards.covered.start as i64);
        let card = self.cursor.ins().ushr_imm_u(distance, i64::from(cards.shift));
        let count = (cards.covered.len() >> cards.shift) as i64;
        let has_card = self.cursor.ins().icmp_imm_u(IntCC::UnsignedLessThan, card, count);
        let large = self.new_block(true);
        self.divert_if(has_card, large);
        let next = self.current();
        self.cursor.goto_bottom(large);
        let entry = self.cursor.ins().iadd_imm_s(card, cards.address as i64);
        let dirty = self.cursor.ins().iconst(I8, i64::from(cards.dirty));
        self.cursor.ins().store(TRUSTED, dirty, entry, 0);
        self.cursor.ins().jump(next, &[]);
        self.cursor.goto_bottom(next);
    }

    /// `address` lacks the access's offset.
    fn write_barrier(&mut self, object: Value, address: ir::Value, stored: Value, access: Access) {
        let stores_object =
            access.basic_type == BasicType::Reference && access.place.is_in_heap() && !self.graph.is_null(stored);
        if !stores_object || !self.abi.has_write_barrier {
            return;
        }
        if matches!(access.place, Place::Element | Place::Unsafe) {
            self.mark_card(address, access.offset);
        }
        if self.reference(object).is_some_and(|reference| std::mem::replace(&mut reference.is_remembered, true)) {
            return;
        }
        let object = self.operand(object);
        let word = self.cursor.ins().load(I32, TRUSTED, object, HASH_OFFSET);
        let is_unlogged = self.cursor.ins().icmp_imm_s(IntCC::SignedLessThan, word, 0);
        let slow = self.new_block(true);
        self.divert_if(is_unlogged, slow);
        let next = self.current();
        self.cursor.goto_bottom(slow);
        self.call_leaf(RuntimeCall::WriteBarrier, &[object], None);
        self.cursor.ins().jump(next, &[]);
        self.cursor.goto_bottom(next);
    }
}
