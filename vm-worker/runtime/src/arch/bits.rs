//! `Long.compress` and `Long.expand`. Compiled code calls them only on a processor that has the instructions.

use std::arch::x86_64::{_pdep_u64, _pext_u64};

#[target_feature(enable = "bmi2")]
pub(crate) extern "C" fn compress(bits: u64, mask: u64) -> u64 {
    _pext_u64(bits, mask)
}

#[target_feature(enable = "bmi2")]
pub(crate) extern "C" fn expand(bits: u64, mask: u64) -> u64 {
    _pdep_u64(bits, mask)
}
