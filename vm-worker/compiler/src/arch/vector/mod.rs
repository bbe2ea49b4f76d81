//! Assembles a vector loop with AVX2, since Cranelift's vectors have only 128 bits.
//!
//! The code is a System V function `(buffer, iterations)`. The buffer has a 64-bit slot for each argument of the loop's
//! node, where an object's holds the address of its first element. The function leaves the lanes of a reduction at the
//! buffer's start. It makes no frame, and keeps the frame pointer and the thread's register.

mod encoding;
mod operations;
mod selection;

use super::Extension;
use crate::graph::vector::VectorLoop;

pub const VECTOR_BYTES: u32 = 32;

pub struct Kernel {
    /// Constants, and then instructions. They may be copied to any address.
    pub bytes: Vec<u8>,
    pub entry: usize,
}

/// `None` if the processor lacks an instruction or the registers for it.
pub fn assemble(vector_loop: &VectorLoop) -> Option<Kernel> {
    if !Extension::WideVectors.is_present() {
        return None;
    }
    selection::select(vector_loop)?.encode(vector_loop.lanes)
}
