//! Lets a branch lead straight back to its loop's header, where it would go to blocks that only jump there.
//!
//! Cranelift computes a value just before its first use. A loop's next values would so end up in the last of those
//! blocks, and each iteration would take a jump besides its branch.

use cranelift_codegen::ir::{Block, BlockArg, BlockCall, Function, InstructionData, Value};
use rustc_hash::FxHashMap;

pub fn shorten(function: &mut Function, latches: &[Block]) {
    let blocks: Vec<Block> = function.layout.blocks().filter(|&block| !function.layout.is_cold(block)).collect();
    for block in blocks {
        let Some(branch) = function.layout.last_inst(block) else { continue };
        let InstructionData::Brif { opcode, arg, blocks: ways } = function.dfg.insts[branch] else { continue };
        let blocks = ways.map(|way| match back_edge_from(function, way, latches) {
            Some((header, args)) => function.dfg.block_call(header, &args),
            None => way,
        });
        function.dfg.insts[branch] = InstructionData::Brif { opcode, arg, blocks };
    }
}

/// The blocks on the way dominate nothing but each other, so nothing else uses their parameters.
fn back_edge_from(function: &Function, mut way: BlockCall, latches: &[Block]) -> Option<(Block, Vec<BlockArg>)> {
    let (lists, mut passed) = (&function.dfg.value_lists, FxHashMap::<Value, BlockArg>::default());
    let mut is_back_edge = false;
    loop {
        let resolve = |arg: BlockArg| arg.as_value().and_then(|value| passed.get(&value).copied()).unwrap_or(arg);
        let (block, args): (Block, Vec<BlockArg>) = (way.block(lists), way.args(lists).map(resolve).collect());
        if is_back_edge {
            return Some((block, args));
        }
        let InstructionData::Jump { destination, .. } = function.dfg.insts[function.layout.first_inst(block)?] else {
            return None;
        };
        if function.layout.is_cold(block) {
            return None;
        }
        passed.extend(function.dfg.block_params(block).iter().copied().zip(args));
        (way, is_back_edge) = (destination, latches.contains(&block));
    }
}
