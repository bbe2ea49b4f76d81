//! Compiles Java bytecode through an SSA graph and Cranelift.
//!
//! The compiler learns about the VM only through [`vm::Vm`] and [`abi::Abi`], so it is tested alone.
#![forbid(unsafe_code)]

pub mod abi;
pub mod output;
#[expect(dead_code, reason = "the translator is its only reader")]
pub mod profile;
pub mod vm;

use output::{CompileError, Compiled};
use vm::{Request, Vm};

/// One for each compiler thread: it keeps its buffers between compilations.
#[derive(Default)]
pub struct Compiler {}

impl Compiler {
    pub fn new() -> Compiler {
        Compiler {}
    }

    pub fn compile(&mut self, _vm: &dyn Vm, request: &Request) -> Result<Compiled, CompileError> {
        Err(CompileError::Unsupported(format!("there is no translator for level {}", request.level as u8)))
    }
}
