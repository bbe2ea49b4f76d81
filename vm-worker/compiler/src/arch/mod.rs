//! What the compiler knows about x86-64. Cranelift knows the rest.

mod stand_ins;
pub(crate) mod vector;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::cursor::FuncCursor;
pub(crate) use stand_ins::{keep, patch_stand_ins, prefetch};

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
