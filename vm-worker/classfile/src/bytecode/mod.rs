//! Opcodes, and a decoder to instructions in which short forms and `wide` are folded and branch targets are absolute.

mod decode;
mod effect;
mod instruction;
mod listing;
pub mod op;

pub use decode::{DecodeError, Instructions, decode};
pub use instruction::{BinaryOp, Comparands, Condition, Instruction, InvokeKind, Literal, StackOp, Switch};
pub(crate) use {effect::Effect, listing::Listing};
