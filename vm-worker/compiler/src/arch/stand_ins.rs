//! Stores that stand in for what Cranelift cannot say. Each is marked with a trap code, and is replaced in the finished code.

use cranelift_codegen::MachTrap;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, TrapCode, Value};
use yaxpeax_arch::LengthedInstruction;
use yaxpeax_x86::long_mode::InstDecoder;

const PREFETCH: TrapCode = TrapCode::unwrap_user(1);
const KEEP: TrapCode = TrapCode::unwrap_user(2);

/// Longest first. Operand-size prefixes make up the lengths between.
const NO_OPS: [&[u8]; 3] = [&[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0], &[0x0f, 0x1f, 0x44, 0, 0], &[0x0f, 0x1f, 0]];
const OPERAND_SIZE_PREFIX: u8 = 0x66;

/// Asks for the cache line at this distance, to write to it.
pub(crate) fn prefetch(cursor: &mut FuncCursor, address: Value, distance: i32) {
    let zero = cursor.ins().iconst(I8, 0);
    cursor.ins().store(MemFlagsData::new().with_trap_code(Some(PREFETCH)), zero, address, distance);
}

/// Has a value computed although nothing uses it. Cranelift would drop the mark of a store into the frame.
pub(crate) fn keep(cursor: &mut FuncCursor, value: Value) {
    // Each has a place of its own, so that no later one makes it dead.
    let (address, place) = (cursor.ins().iconst(I64, 0), 8 * cursor.func.dfg.num_insts() as i32);
    cursor.ins().store(MemFlagsData::new().with_trap_code(Some(KEEP)), value, address, place);
}

/// `None` if a store does not have the form that was expected.
pub(crate) fn patch_stand_ins(code: &mut [u8], traps: &[MachTrap]) -> Option<()> {
    for trap in traps {
        let store = &mut code[trap.offset as usize..];
        match trap.code {
            PREFETCH => make_prefetch(store)?,
            KEEP => make_no_op(store)?,
            _ => {}
        }
    }
    Some(())
}

/// Turns `mov byte [address], 0` into `prefetchw [address]`, which is as long.
fn make_prefetch(code: &mut [u8]) -> Option<()> {
    let has_rex_prefix = code[0] & 0xf0 == 0x40;
    let store = &mut code[usize::from(has_rex_prefix)..];
    // The address has a displacement of 32 bits, after an index byte if its form is 4.
    let [0xc6, form @ 0x80..=0x87, ..] = *store else { return None };
    let address_end = if form & 7 == 4 { 7 } else { 6 };
    store.copy_within(2..address_end, 3);
    store[..3].copy_from_slice(&[0x0f, 0x0d, form | 1 << 3]);
    Some(())
}

fn make_no_op(code: &mut [u8]) -> Option<()> {
    let length = InstDecoder::default().decode_slice(code).ok()?.len().to_const() as usize;
    // Two bytes are enough for a store through a register.
    let no_op = NO_OPS.into_iter().find(|no_op| no_op.len() <= length).unwrap_or(&[0x90]);
    let (prefixes, rest) = code[..length].split_at_mut(length - no_op.len());
    prefixes.fill(OPERAND_SIZE_PREFIX);
    rest.copy_from_slice(no_op);
    Some(())
}
