//! Translates a method's regions in order, and merges the frames that flow into each.

use vm_classfile::bytecode::{Instruction, decode};
use vm_classfile::{Bci, Kind};

use super::control::MATURE;
use super::frame::{Arm, Edge, Frame};
use super::{Flow, MAX_NODES, Stop, Translator, survive, unstructured_locking, unverifiable};
use crate::fold::Claim;
use crate::graph::{Args, Block, Exit, Guard, Node, Op, Range, Type, Value};
use crate::output::{CompileError, Reason, Resume};
use crate::passes::MAX_SIDE_PATH_SHARE;
use crate::switches::Optimization;

/// How many iterations a loop is taken to make when there is no profile.
const ASSUMED_ITERATIONS: f32 = 10.0;

impl Translator<'_> {
    pub(super) fn frequency(&self) -> f32 {
        self.editor.graph.blocks[self.editor.block].frequency
    }

    pub(super) fn is_cold(&self) -> bool {
        self.editor.graph.blocks[self.editor.block].cold
    }

    /// A block that only the current one leads to.
    pub(super) fn add_successor(&mut self, likelihood: f32) -> Block {
        let block = self.editor.graph.add_block(self.frequency() * likelihood, self.is_cold() || likelihood == 0.0);
        self.editor.dominators.attach(block, self.editor.block);
        self.editor.graph.blocks[self.editor.block].successors.push(block);
        block
    }

    /// The blocks in which a claim holds and in which it does not, as far as each can be reached.
    pub(super) fn split(&mut self, claim: Claim, likelihood: f32) -> [Option<Block>; 2] {
        if let Some(truth) = self.editor.decide(claim) {
            return [truth, !truth].map(|is_reached| is_reached.then_some(self.editor.block));
        }
        self.emit(Op::Branch, None, &[claim.condition]);
        let blocks = [likelihood, 1.0 - likelihood].map(|likelihood| self.add_successor(likelihood));
        if !claim.holds {
            self.editor.graph.blocks[self.editor.block].successors.reverse();
        }
        for (block, claim) in blocks.into_iter().zip([claim, !claim]) {
            self.editor.block = block;
            self.editor.assume(claim, Guard::Edge(block));
        }
        blocks.map(Some)
    }

    /// Runs a step in a block, if there is one, and gives the arm that comes out of it, if there is one.
    pub(super) fn arm(
        &mut self,
        block: Option<Block>,
        step: impl FnOnce(&mut Self) -> Flow<Option<Value>>,
    ) -> Flow<Option<Arm>> {
        let Some(block) = block else { return Ok(None) };
        self.editor.block = block;
        Ok(survive(step(self))?.map(|value| (self.editor.block, value)))
    }

    /// An `if` with an `else` within one instruction. Neither step changes the frame.
    pub(super) fn either(
        &mut self,
        claim: Claim,
        likelihood: f32,
        then: impl FnOnce(&mut Self) -> Flow<Option<Value>>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Option<Value>>,
    ) -> Flow<Option<Value>> {
        let [holds, fails] = self.split(claim, likelihood);
        let arms: Vec<Arm> = self.arm(holds, then)?.into_iter().chain(self.arm(fails, otherwise)?).collect();
        self.join(&arms)
    }

    pub(super) fn join(&mut self, arms: &[Arm]) -> Flow<Option<Value>> {
        if arms.is_empty() {
            return Err(Stop::Unreachable);
        }
        let blocks: Vec<Block> = arms.iter().map(|arm| arm.0).collect();
        Ok(self.merge(&blocks, 1, |arm, _| arms[arm].1)[0])
    }

    /// Goes on where the blocks meet. Each brings a value for each slot, and the merged slots are returned.
    fn merge(
        &mut self,
        blocks: &[Block],
        width: usize,
        slot: impl Fn(usize, usize) -> Option<Value>,
    ) -> Vec<Option<Value>> {
        if let [only] = *blocks {
            self.editor.block = only;
            return (0..width).map(|index| slot(0, index)).collect();
        }
        let data = || blocks.iter().map(|&block| &self.editor.graph.blocks[block]);
        let (frequency, cold) = (data().map(|it| it.frequency).sum(), data().all(|it| it.cold));
        let merged = self.editor.graph.add_block(frequency, cold);
        let dominator = self.editor.dominators.common(blocks.iter().copied()).expect("there are blocks to merge");
        self.editor.dominators.attach(merged, dominator);
        let mut arguments = vec![Args::new(); blocks.len()];
        let mut merge_slot = |index| {
            let values: Args = (0..blocks.len()).map(|arm| slot(arm, index)).collect::<Option<_>>()?;
            let kind = self.editor.graph.kind(values[0]);
            if values.iter().any(|&value| self.editor.graph.kind(value) != kind) {
                return None;
            }
            let known = (kind == Kind::Reference).then(|| self.common_type(blocks, &values));
            self.editor.block = merged;
            if values.iter().all(|&value| value == values[0]) {
                known.inspect(|&known| self.editor.refine(values[0], known));
                return Some(values[0]);
            }
            let parameter = self.editor.graph.add_parameter(merged, kind);
            if kind == Kind::Int {
                let range = values.iter().map(|&value| self.editor.range(value)).reduce(Range::union);
                self.editor.graph.ranges.extend(range.map(|range| (parameter, range)));
            }
            for (arguments, value) in arguments.iter_mut().zip(values) {
                arguments.push(value);
            }
            Some(self.typed(parameter, known.unwrap_or_default()))
        };
        let result = (0..width).map(&mut merge_slot).collect();
        for (&block, arguments) in blocks.iter().zip(&arguments) {
            self.editor.graph.jump(block, merged, arguments);
        }
        self.editor.block = merged;
        result
    }

    fn common_type(&mut self, blocks: &[Block], values: &[Value]) -> Type {
        let (mut common, mut has_null) = (None, false);
        for (&block, &value) in blocks.iter().zip(values) {
            self.editor.block = block;
            if self.editor.graph.is_null(value) {
                has_null = true;
            } else {
                let known = self.editor.type_of(value);
                common = Some(common.map_or(known, |common| self.editor.union(common, known)));
            }
        }
        common.map_or_else(Type::default, |common| Type { non_null: common.non_null && !has_null, ..common })
    }

    pub(super) fn open_first_region(&mut self) {
        let block = self.editor.block;
        let top = self.top_mut();
        top.entry = block;
        top.pending.insert(0, vec![Edge { block, frame: top.frame.clone() }]);
    }

    pub(super) fn translate_regions(&mut self) -> Flow<()> {
        while let Some((region, edges)) = self.top_mut().pending.pop_first() {
            if self.editor.graph.nodes.len() > MAX_NODES {
                return Err(Stop::Failed(CompileError::Limit(format!("the graph has over {MAX_NODES} nodes"))));
            }
            self.enter_region(region, edges)?;
            survive(self.translate_region())?;
        }
        Ok(())
    }

    fn enter_region(&mut self, region: usize, edges: Vec<Edge>) -> Flow<()> {
        let outline = self.top().outline.clone();
        let start = outline.regions[region].start;
        let (locals, depth) = (edges[0].frame.locals.len(), edges[0].frame.stack.len());
        let held = edges[0].frame.monitors.len();
        if edges.iter().any(|edge| edge.frame.monitors.len() != held) {
            return Err(unstructured_locking());
        }
        let blocks: Vec<Block> = edges.iter().map(|edge| edge.block).collect();
        let mut merged = self.merge(&blocks, locals + depth + held, |edge, slot| match slot.checked_sub(locals) {
            Some(operand) if operand >= depth => Some(edges[edge].frame.monitors[operand - depth]),
            Some(operand) => edges[edge].frame.stack.get(operand).copied().flatten(),
            None if outline.liveness.is_live(start, slot) => edges[edge].frame.locals[slot],
            None => None,
        });
        let top = self.top_mut();
        top.region = region;
        let monitors = merged.split_off(locals + depth).into_iter().flatten().collect();
        top.frame = Frame { stack: merged.split_off(locals), locals: merged, monitors };
        self.begin_instruction(start);
        if let Some(written) = &outline.regions[region].written {
            self.open_loop(written);
        } else if self.is_side_path_of_allocation() {
            self.retryable(Op::SidePath, None, &[]);
        }
        Ok(())
    }

    /// Whether a branch has just led here, and a frame holds a new object that comes here seldom enough.
    fn is_side_path_of_allocation(&self) -> bool {
        let (graph, switches) = (&*self.editor.graph, &self.request.switches);
        let sinks = switches.allows(Optimization::EscapeAnalysis) && switches.allows(Optimization::AllocationSinking);
        let is_arm = self.frequency() < graph.blocks[self.editor.dominators.parent(self.editor.block)].frequency;
        let comes_seldom = |value| {
            matches!(graph.op(value), Op::New(_) | Op::NewArray(_))
                && self.frequency() <= MAX_SIDE_PATH_SHARE * graph.blocks[graph.nodes[value].block].frequency
        };
        let mut held = self.activations.iter().flat_map(|activation| activation.frame.slots().flatten());
        self.optimizes()
            && sinks
            && is_arm
            && graph.blocks[self.editor.block].nodes.is_empty()
            && held.any(comes_seldom)
    }

    fn open_loop(&mut self, written: &[bool]) {
        if self.speculates() {
            let exit = Exit::new(self.state_before(), Reason::LoopPredicate, Resume::Before);
            self.editor.append(Node::new(Op::LoopEntry, None, &[]).with_exit(exit));
        }
        let header = self.editor.graph.add_block(self.loop_frequency(), self.is_cold());
        let dominator = if self.top().outline.is_reducible { self.editor.block } else { self.top().entry };
        self.editor.dominators.attach(header, dominator);
        let mut frame = std::mem::take(&mut self.top_mut().frame);
        let mut arguments = Args::new();
        let locals = frame.locals.iter_mut().zip(written).filter(|(_, is_written)| **is_written).map(|(slot, _)| slot);
        for value in locals.chain(&mut frame.stack).flatten().chain(&mut frame.monitors) {
            let parameter = self.editor.graph.add_parameter(header, self.editor.graph.kind(*value));
            arguments.push(*value);
            self.loop_entry_values.insert(parameter, std::mem::replace(value, parameter));
        }
        self.editor.graph.jump(self.editor.block, header, &arguments);
        self.editor.block = header;
        let top = self.top_mut();
        top.headers.insert(top.region, Edge { block: header, frame: frame.clone() });
        top.frame = frame;
        if self.optimizes() {
            self.begin_instruction(self.top().bci);
            let exit = self.invalidation_exit(Self::state_before, Resume::Before);
            self.safepoint(Node { exit, ..Node::new(Op::LoopHeader, None, &[]) });
        }
    }

    fn loop_frequency(&self) -> f32 {
        let top = self.top();
        let Some(profile) = &top.profile else { return self.frequency() * ASSUMED_ITERATIONS };
        let iterations = |&latch: &Bci| match decode(&top.code().bytes, latch) {
            Ok((Instruction::Goto(target) | Instruction::If { target, .. }, _)) if target <= latch => {
                profile.count(latch, 0)
            }
            _ => 0,
        };
        let iterations: f32 =
            top.outline.regions[top.region].latches.iter().map(|latch| iterations(latch) as f32).sum();
        // Under `-Xcomp` a loop can get hot without ever running in profiled code.
        let is_unprofiled = iterations == 0.0 && self.request.osr.is_some() && u64::from(profile.entries()) < MATURE;
        if is_unprofiled { self.frequency() * ASSUMED_ITERATIONS } else { self.frequency() + iterations * top.scale }
    }

    /// Always ends the current block.
    fn translate_region(&mut self) -> Flow<()> {
        let info = self.top().facts.info.clone();
        let code = info.code.as_ref().ok_or_else(unverifiable)?;
        let mut bci = self.top().bci;
        loop {
            self.begin_instruction(bci);
            let (instruction, next) = decode(&code.bytes, bci).map_err(|_| unverifiable())?;
            self.instruction(instruction, next)?;
            if self.top().outline.starts_region(next) {
                return self.go_to(next);
            }
            bci = next;
        }
    }

    /// Ends the current block by going to the region at `target`. The frame is left as it is.
    pub(super) fn go_to<T>(&mut self, target: Bci) -> Flow<T> {
        if target <= self.top().bci {
            self.back_edge(target)?;
        }
        let block = self.editor.block;
        let top = self.activations.last_mut().expect("a method is being translated");
        let region = top.outline.successor(top.region, target);
        let Some(header) = top.headers.get(&region) else {
            top.pending.entry(region).or_default().push(Edge { block, frame: top.frame.clone() });
            return Err(Stop::Unreachable);
        };
        if header.frame.monitors.len() != top.frame.monitors.len() {
            return Err(unstructured_locking());
        }
        let graph = &mut *self.editor.graph;
        let is_parameter =
            |value: &Value| graph.op(*value) == Op::Parameter && graph.nodes[*value].block == header.block;
        let pairs = header.frame.slots().zip(top.frame.slots());
        let arguments = pairs.filter_map(|(slot, value)| {
            slot.filter(is_parameter).map(|parameter| value.filter(|&value| graph.kind(value) == graph.kind(parameter)))
        });
        let arguments: Args = arguments.collect::<Option<_>>().ok_or_else(unverifiable)?;
        graph.jump(block, header.block, &arguments);
        Err(Stop::Unreachable)
    }
}
