//! How a call of a C function passes its arguments and gets its results. The library has classified them, and has split
//! structs into primitives.
//!
//! Compiled code calls [`RuntimeCall::Downcall`](crate::abi::RuntimeCall::Downcall) with the function's own register
//! arguments in place, and every integer register filled. On the stack follow five words: the function's address, the
//! return buffer, the captured state, [`Signature::float_results`], and the count of the function's own stack words,
//! which come last.

/// Where an argument goes, or for an upcall where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// By position among the argument registers. So is the next.
    Integer(u8),
    Float(u8),
    /// By position among the 64-bit words on the stack.
    Stack(u16),
    /// The function's address.
    Target,
    /// The address at which a result of two registers is kept.
    ReturnBuffer,
    /// The address at which `errno` is stored.
    CapturedState,
    /// An offset into the argument before it, which is an array or null.
    Offset,
    /// The runtime supplies it itself.
    Unused,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub arguments: Box<[Storage]>,
    /// For a result of two registers: bit 0 is set if the first is a float register, and bit 1 if the second is.
    pub float_results: u8,
    /// The function is short and does not call back, so the thread stays running and no object moves.
    pub is_critical: bool,
}

impl Signature {
    pub fn stack_words(&self) -> usize {
        let end = |storage: &Storage| if let Storage::Stack(index) = *storage { usize::from(index) + 1 } else { 0 };
        self.arguments.iter().map(end).max().unwrap_or(0)
    }
}
