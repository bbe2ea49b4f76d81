//! Keeps integer constants out of long-lived registers and spill slots.
//!
//! Cranelift makes a constant again in each block that uses it, but only below the first place where it was needed.
//! Elsewhere it clones the constant and forgets that it is cheap. So each is first needed at the function's entry.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Function, InstBuilder, InstructionData, Opcode};

pub fn anchor(function: &mut Function) {
    let (layout, dfg) = (&function.layout, &function.dfg);
    let constant = |inst| match dfg.insts[inst] {
        InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some((imm.bits(), dfg.ctrl_typevar(inst))),
        _ => None,
    };
    let mut constants: Vec<_> =
        layout.blocks().flat_map(|block| layout.block_insts(block)).filter_map(constant).collect();
    constants.retain(|&(_, width)| width == I32 || width == I64);
    constants.sort_by_key(|&(bits, width)| (bits, width.bits()));
    constants.dedup();
    let entry = layout.entry_block().expect("the function has code");
    let mut cursor = FuncCursor::new(function).at_first_insertion_point(entry);
    for (bits, width) in constants {
        // With its two results this stays in place through the optimizer, and being unused it gives no code.
        let value = cursor.ins().iconst(width, bits);
        cursor.ins().uadd_overflow(value, value);
    }
}
