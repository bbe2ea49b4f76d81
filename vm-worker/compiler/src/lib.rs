//! Compiles Java bytecode through an SSA graph and Cranelift.
//!
//! The compiler learns about the VM only through [`vm::Vm`] and [`abi::Abi`], so it is tested alone.
#![forbid(unsafe_code)]

pub mod abi;
pub mod arch;
mod backend;
mod fold;
pub mod foreign;
mod graph;
mod ids;
pub mod level;
mod lower;
pub mod output;
mod passes;
pub mod profile;
pub mod switches;
#[cfg(test)]
mod tests;
mod translate;
pub mod vm;

use backend::Backend;
use output::{CompileError, Compiled};
use translate::Translation;
pub use translate::{INTRINSICS, has_intrinsic};
use vm::{Level, Request, Vm};

/// One for each compiler thread: it keeps its buffers between compilations.
pub struct Compiler {
    backend: Backend,
    verifies_graphs: bool,
}

impl Default for Compiler {
    fn default() -> Compiler {
        Compiler::new()
    }
}

impl Compiler {
    /// With debug assertions, it verifies the graph after each pass.
    pub fn new() -> Compiler {
        Compiler { backend: Backend::new(false), verifies_graphs: cfg!(debug_assertions) }
    }

    /// A slower compiler, which verifies the graph after each pass and has Cranelift verify what it is given.
    pub fn verifying() -> Compiler {
        Compiler { backend: Backend::new(true), verifies_graphs: true }
    }

    pub fn compile(&mut self, vm: &dyn Vm, request: &Request) -> Result<Compiled, CompileError> {
        assert_ne!(request.level, Level::Interpreted, "that level has no code");
        let Translation { mut graph, dependencies, inlined_bytes, inlining_log } = translate::translate(vm, request)?;
        if self.verifies_graphs {
            graph.verify(vm, &"translation")?;
        }
        if request.level == Level::Optimized {
            passes::optimize(vm, &mut graph, &request.switches, self.verifies_graphs)?;
        }
        let mut compiled = self.backend.emit(vm, request, &graph)?;
        if request.list {
            compiled.listing = format!("{}\n{}", graph.to_text(vm), compiled.listing);
        }
        Ok(Compiled { dependencies, inlined_bytes, inlining_log, optimizations: graph.history.events(), ..compiled })
    }
}
