//! Compiles Java bytecode through an SSA graph and Cranelift.
//!
//! The compiler learns about the VM only through [`vm::Vm`] and [`abi::Abi`], so it is tested alone.
#![forbid(unsafe_code)]

pub mod abi;
pub mod output;
pub mod vm;
