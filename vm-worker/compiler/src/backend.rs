//! Runs Cranelift, and reads the runtime's tables out of its result.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, Function, StackSlot};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CodegenError, CompiledCode, Context, FinalizedRelocTarget};

use crate::abi::CODE_ALIGNMENT;
use crate::arch;
use crate::graph::Graph;
use crate::lower::{ALIGNED_LOOP, Lowered, STUBS, Stored, lower};
use crate::output::{CompileError, Compiled, FrameValue, Location, Relocation, Site};
use crate::vm::{Level, Request, Vm};

/// A prologue checks the stack only after it has made its frame, so the frame must fit in the stack's slack.
const MAX_FRAME_SIZE: u32 = 32 << 10;

pub struct Backend {
    context: Context,
    quick: OwnedTargetIsa,
    thorough: OwnedTargetIsa,
}

fn host_isa(optimization: &str, allocator: &str, verify: bool) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", optimization),
        ("regalloc_algorithm", allocator),
        ("enable_verifier", if verify { "true" } else { "false" }),
        ("machine_code_cfg_info", if optimization == "none" { "false" } else { "true" }),
        ("enable_pinned_reg", "true"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let builder = cranelift_native::builder().expect("Cranelift is built for the host");
    builder.finish(settings::Flags::new(flags)).expect("the settings suit the host")
}

impl Backend {
    pub fn new(verify: bool) -> Backend {
        Backend {
            context: Context::new(),
            quick: host_isa("none", "single_pass", verify),
            thorough: host_isa("speed", "backtracking", verify),
        }
    }

    pub fn emit(&mut self, vm: &dyn Vm, request: &Request, graph: &Graph) -> Result<Compiled, CompileError> {
        match self.emit_with(vm, request, graph, request.level == Level::Optimized) {
            // The quick allocator gives every value a slot of its own.
            Err(CompileError::Limit(_)) if request.level != Level::Optimized => {
                self.emit_with(vm, request, graph, true)
            }
            result => result,
        }
    }

    fn emit_with(
        &mut self,
        vm: &dyn Vm,
        request: &Request,
        graph: &Graph,
        thorough: bool,
    ) -> Result<Compiled, CompileError> {
        self.context.clear();
        self.context.set_disasm(request.list);
        let lowered = lower(vm, request, graph, &mut self.context.func)?;
        let isa = if thorough { &self.thorough } else { &self.quick };
        self.context.compile(isa.as_ref(), &mut ControlPlane::default()).map_err(|error| match error.inner {
            CodegenError::ImplLimitExceeded | CodegenError::CodeTooLarge => {
                CompileError::Limit(error.inner.to_string())
            }
            other => CompileError::Bug(format!("{other:?}")),
        })?;
        let code = self.context.take_compiled_code().expect("it was just compiled");
        let padding = padding(&code);
        let (bytes, relocations) = link(graph, &self.context.func, &code, padding)?;
        Ok(Compiled {
            code: bytes,
            relocations,
            scopes: graph.scopes.clone(),
            sites: sites(&lowered, &code, padding)?,
            leave_word: lowered.leave_word.map(|slot| frame_offset(&code, slot)),
            exits: lowered.exits,
            listing: code.vcode.unwrap_or_default(),
            ..Compiled::default()
        })
    }
}

/// The bytes to put before the code, so that its hottest loop starts early in a cache line. A small loop that crosses
/// into the next line takes a cycle more for each iteration.
fn padding(code: &CompiledCode) -> u32 {
    let marked = code.buffer.get_srclocs_sorted().iter().find(|location| location.loc.bits() == ALIGNED_LOOP);
    let start = marked.and_then(|branch| code.bb_starts.iter().copied().filter(|&start| start <= branch.start).max());
    // Cranelift's constants keep their alignment.
    start.map_or(0, |start| {
        (start.wrapping_neg() % CODE_ALIGNMENT).next_multiple_of(arch::NO_OPS.len() as u32) % CODE_ALIGNMENT
    })
}

/// Puts the vector loops after the code. The calls of stubs are left to the runtime, which knows where the code goes.
fn link(
    graph: &Graph,
    function: &Function,
    code: &CompiledCode,
    padding: u32,
) -> Result<(Vec<u8>, Vec<Relocation>), CompileError> {
    let (mut bytes, mut relocations) = (arch::NO_OPS.repeat(padding as usize / arch::NO_OPS.len()), Vec::new());
    bytes.extend(code.buffer.data());
    arch::patch_stand_ins(&mut bytes[padding as usize..], code.buffer.traps())
        .ok_or_else(|| CompileError::Bug("a stand-in is not the store that was expected".into()))?;
    for relocation in code.buffer.relocs() {
        let name = match (relocation.kind, &relocation.target) {
            (arch::CALL_RELOCATION, FinalizedRelocTarget::ExternalName(ExternalName::User(name))) => {
                &function.params.user_named_funcs()[*name]
            }
            (kind, target) => return Err(CompileError::Bug(format!("a relocation of kind {kind} to {target:?}"))),
        };
        let offset = padding + relocation.offset;
        if name.namespace == STUBS {
            relocations.push(Relocation { offset, target: i64::from(name.index) + relocation.addend });
            continue;
        }
        let kernel = arch::vector::assemble(&graph.vector_loops[name.index as usize]).expect("the pass has tried it");
        bytes.resize(bytes.len().next_multiple_of(arch::vector::VECTOR_BYTES as usize), 0);
        let (offset, entry) = (offset as usize, bytes.len() + kernel.entry);
        let distance = (entry - offset) as i32 + relocation.addend as i32;
        bytes[offset..offset + size_of::<i32>()].copy_from_slice(&distance.to_le_bytes());
        bytes.extend(kernel.bytes);
    }
    Ok((bytes, relocations))
}

/// From the frame pointer.
fn frame_offset(code: &CompiledCode, slot: StackSlot) -> i32 {
    let layout = code.buffer.frame_layout().expect("compiled code has a frame");
    layout.stackslots[slot].offset as i32 - layout.frame_to_fp_offset as i32
}

fn sites(lowered: &Lowered, code: &CompiledCode, padding: u32) -> Result<Vec<Site>, CompileError> {
    let layout = code.buffer.frame_layout().expect("compiled code has a frame");
    if layout.frame_to_fp_offset > MAX_FRAME_SIZE {
        return Err(CompileError::Limit(format!("the frame takes {} bytes", layout.frame_to_fp_offset)));
    }
    let offset_in = |area: StackSlot, slot: u32| frame_offset(code, area) + 8 * slot as i32;
    let locate = |stored: Stored| match stored {
        Stored::Reference(slot) => Location::Frame(offset_in(lowered.frame, slot)),
        Stored::Primitive(slot) => Location::Frame(offset_in(lowered.primitives, slot)),
        Stored::Elsewhere(location) => location,
    };
    let locations = code.buffer.get_srclocs_sorted();
    let sites = code.buffer.call_sites().filter_map(|call| {
        let location = locations.get(locations.partition_point(|location| location.end < call.ret_addr))?;
        if location.start >= call.ret_addr {
            return None;
        }
        let safepoint = lowered.safepoints.get(location.loc.bits() as usize)?;
        let references = safepoint.slots.iter().map(|&slot| offset_in(lowered.frame, slot)).collect();
        let values = safepoint.observed.iter().map(|&(observed, kind, stored)| FrameValue {
            depth: observed.depth,
            role: observed.role,
            kind,
            location: locate(stored),
        });
        Some(Site {
            return_offset: padding + call.ret_addr,
            scope: safepoint.scope,
            references,
            values: values.collect(),
        })
    });
    Ok(sites.collect())
}
