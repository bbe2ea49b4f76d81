//! What the compiler knows about x86-64. Cranelift knows the rest.

pub(crate) mod vector;

use cranelift_codegen::MachTrap;
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, TrapCode, Value};

/// System V passes further integers on the stack.
pub const INTEGER_ARGUMENT_REGISTERS: usize = 6;
pub const FLOAT_ARGUMENT_REGISTERS: usize = 8;
/// How Cranelift refers to the target of a direct call.
pub(crate) const CALL_RELOCATION: Reloc = Reloc::X86CallPCRel4;
/// Two instructions that do nothing.
pub(crate) const NO_OPS: [u8; 16] = [0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0];

/// Instructions that not every processor has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extension {
    Rounding,
    FusedMultiplyAdd,
    /// Compressing and expanding the bits that a mask selects.
    BitGathering,
    /// The rounds of AES, and multiplication without carries.
    Ciphers,
    /// Vectors of 256 bits.
    WideVectors,
}

impl Extension {
    pub fn is_present(self) -> bool {
        match self {
            Extension::Rounding => is_x86_feature_detected!("sse4.1"),
            Extension::FusedMultiplyAdd => is_x86_feature_detected!("fma"),
            Extension::BitGathering => is_x86_feature_detected!("bmi2"),
            Extension::WideVectors => is_x86_feature_detected!("avx2"),
            Extension::Ciphers => {
                is_x86_feature_detected!("aes")
                    && is_x86_feature_detected!("pclmulqdq")
                    && is_x86_feature_detected!("ssse3")
            }
        }
    }
}

/// Keeps all earlier accesses before later stores. Neither x86-64 nor Cranelift moves a store upward.
pub(crate) fn release_fence(_: &mut FuncCursor) {}

/// Marks the stores that stand in for prefetches, which Cranelift lacks.
const PREFETCH: TrapCode = TrapCode::unwrap_user(1);

/// Asks for the cache line at this distance, to write to it. The code must go through [`patch_prefetches`].
pub(crate) fn prefetch(cursor: &mut FuncCursor, address: Value, distance: i32) {
    let zero = cursor.ins().iconst(I8, 0);
    cursor.ins().store(MemFlagsData::new().with_trap_code(Some(PREFETCH)), zero, address, distance);
}

/// Turns each `mov byte [address], 0` into `prefetchw [address]`, which is as long. `None` if one has another form.
pub(crate) fn patch_prefetches(code: &mut [u8], traps: &[MachTrap]) -> Option<()> {
    for trap in traps.iter().filter(|trap| trap.code == PREFETCH) {
        let has_rex_prefix = code[trap.offset as usize] & 0xf0 == 0x40;
        let store = &mut code[trap.offset as usize + usize::from(has_rex_prefix)..];
        // The address has a displacement of 32 bits, after an index byte if its form is 4.
        let [0xc6, form @ 0x80..=0x87, ..] = *store else { return None };
        let address_end = if form & 7 == 4 { 7 } else { 6 };
        store.copy_within(2..address_end, 3);
        store[..3].copy_from_slice(&[0x0f, 0x0d, form | 1 << 3]);
    }
    Some(())
}
