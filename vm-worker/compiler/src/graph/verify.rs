//! Checks the graph's invariants, so that a pass that breaks one is named before its code runs.

use std::fmt::Display;

use cranelift_entity::SecondaryMap;
use vm_classfile::Kind;

use super::{Access, Block, Cfg, ENTRY, Exit, Graph, Guard, Math, Node, OnException, Op, Order, Place, Value};
use crate::abi::{Convention, RuntimeCall};
use crate::output::{CompileError, Role};
use crate::vm::Vm;

/// The invariant that is broken.
type Verdict = Result<(), &'static str>;

fn require(holds: bool, violation: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(violation) }
}

/// A block, and a position in it. Its parameters are at zero, and its nodes follow.
type Position = (Block, usize);

struct Verifier<'a> {
    graph: &'a Graph,
    cfg: Cfg,
    positions: SecondaryMap<Value, Option<Position>>,
}

impl Graph {
    pub fn verify(&self, vm: &dyn Vm, pass: &dyn Display) -> Result<(), CompileError> {
        let mut verifier = Verifier { graph: self, cfg: Cfg::new(self), positions: SecondaryMap::new() };
        let failure = |block: Block, cfg: &Cfg, subject: String, violation: &str| {
            let block = cfg.position(block);
            CompileError::Bug(format!("after {pass}, {subject} in b{block} {violation}\n{}", self.to_text(vm)))
        };
        for block in verifier.cfg.order.clone() {
            let verdict = verifier.place_nodes(block).and_then(|()| verifier.check_edges(block));
            verdict.map_err(|violation| failure(block, &verifier.cfg, "the code".into(), violation))?;
        }
        for &block in &verifier.cfg.order {
            for (index, &value) in self.blocks[block].nodes.iter().enumerate() {
                let subject = || format!("node {index}, {:?},", self.op(value));
                let verdict = verifier.check_node(value, (block, index + 1));
                verdict.map_err(|violation| failure(block, &verifier.cfg, subject(), violation))?;
            }
        }
        Ok(())
    }
}

fn is_terminator(op: Op) -> bool {
    matches!(op, Op::Jump | Op::Branch | Op::Table(_) | Op::Return | Op::Unwind | Op::Exit)
}

impl Verifier<'_> {
    fn place_nodes(&mut self, block: Block) -> Verdict {
        let data = &self.graph.blocks[block];
        let parameters = data.parameters.iter().map(|&parameter| (parameter, 0));
        for (value, position) in parameters.chain(data.nodes.iter().copied().zip(1..)) {
            let node = &self.graph.nodes[value];
            require(self.positions[value].replace((block, position)).is_none(), "has a node that is placed twice")?;
            require(node.block == block, "has a node that names another block")?;
            require((node.op == Op::Parameter) == (position == 0), "mixes parameters and nodes")?;
            require(position == 0 || is_terminator(node.op) == (position == data.nodes.len()), "ends out of place")?;
        }
        require(!data.nodes.is_empty(), "has no terminator")
    }

    fn check_edges(&self, block: Block) -> Verdict {
        let graph = self.graph;
        let (terminator, successors) = (graph.terminator(block), &graph.blocks[block].successors[..]);
        require(!successors.contains(&ENTRY), "goes back to the entry")?;
        let has_its_successors = match (graph.op(terminator), successors) {
            (Op::Jump, &[to]) => {
                let [given, taken] = [graph.args(terminator), &graph.blocks[to].parameters].map(|it| self.kinds(it));
                return require(given == taken, "jumps with arguments that do not fit the parameters");
            }
            (Op::Branch, _) => successors.len() == 2,
            (Op::Table(table), _) => graph.tables[table as usize].iter().all(|&way| (way as usize) < successors.len()),
            (op, _) => op != Op::Jump && successors.is_empty(),
        };
        require(has_its_successors, "has the wrong number of successors")?;
        let is_own = |&to: &Block| self.cfg.predecessors[to].len() == 1 && graph.blocks[to].parameters.is_empty();
        require(successors.iter().all(is_own), "branches to a merge")
    }

    fn kinds(&self, values: &[Value]) -> Vec<Option<Kind>> {
        values.iter().map(|&value| self.graph.nodes[value].kind).collect()
    }

    /// An irreducible graph has no dominator tree, and no pass moves its nodes.
    fn precedes(&self, earlier: Position, later: Position) -> bool {
        if earlier.0 == later.0 {
            return earlier.1 < later.1;
        }
        !self.cfg.is_reducible || self.cfg.dominators.dominates(earlier.0, later.0)
    }

    fn is_available(&self, value: Value, at: Position) -> bool {
        let is_defined = self.positions[value].is_some_and(|definition| self.precedes(definition, at));
        self.graph.as_constant(value).is_some() || (is_defined && self.graph.nodes[value].kind.is_some())
    }

    fn check_node(&self, value: Value, at: Position) -> Verdict {
        let node = &self.graph.nodes[value];
        require(node.args.iter().all(|&arg| self.is_available(arg, at)), "has an argument that does not dominate it")?;
        require(self.is_well_typed(node), "has arguments or a result of the wrong kinds")?;
        let is_misordered = matches!(
            node.op,
            Op::Load(Access { order: Order::Release, .. }) | Op::Store(Access { order: Order::Acquire, .. })
        );
        require(!is_misordered, "has the order of the other kind of access")?;
        self.check_guards(node, at)?;
        self.check_frames(value, at)?;
        self.check_addresses(node, at)
    }

    fn is_well_typed(&self, node: &Node) -> bool {
        use Kind::{Int, Long, Reference};
        let args: Vec<Kind> = node.args.iter().map(|&arg| self.graph.kind(arg)).collect();
        match (node.op, &args[..], node.kind) {
            (Op::Binary(op), &[left, right], Some(kind)) => {
                left == kind && right == if op.is_shift() { Int } else { kind } && kind != Reference
            }
            (Op::Math(Math::RotateLeft | Math::RotateRight), &[value, Int], Some(kind)) => value == kind,
            (Op::Math(_), [_, ..], Some(kind)) => args.iter().all(|&arg| arg == kind),
            (Op::Convert(to), &[from], Some(kind)) => from != Reference && kind == to.kind(),
            (Op::Reinterpret, &[from], Some(kind)) => from != Reference && from.slots() == kind.slots(),
            (Op::Compare { .. } | Op::Test(_), [left, right], Some(Int)) => left == right,
            (Op::Select, &[Int, first, second], Some(kind)) => first == kind && second == kind,
            (Op::ClassOf | Op::ArrayLength | Op::MirroredClass | Op::InstanceOf { .. }, [Reference], Some(Int)) => true,
            (Op::Mirror, [Int], Some(Reference)) | (Op::IsSubtype, [Int, Int], Some(Int)) => true,
            (Op::Load(access), place, Some(kind)) => is_place(access, place) && kind == access.basic_type.kind(),
            (Op::Store(access), [place @ .., kind], None) => {
                is_place(access, place) && *kind == access.basic_type.kind()
            }
            (Op::CompareExchange(_) | Op::Exchange(_) | Op::FetchAdd, [Reference, Long, values @ ..], Some(kind)) => {
                values.iter().all(|&value| value == kind)
            }
            (Op::Address, [Reference, Long], Some(Long)) | (Op::Count, [Long], Some(Int)) => true,
            (Op::RecordType, [Long, Reference, Long], None) | (Op::MustLeave, [], Some(Long)) => true,
            (Op::New(_), [], Some(Reference)) | (Op::NewArray(_), [Int, Int], Some(Reference)) => true,
            (Op::Box(_), [Reference, Int | Long], Some(Reference)) | (Op::LoadRoot, [Reference], Some(Reference)) => {
                true
            }
            (Op::Lock | Op::Unlock | Op::KeepAlive | Op::Publish | Op::Assume(_), [Reference], None) => true,
            (Op::Guard(_) | Op::Branch | Op::Table(_), [Int], None) => true,
            (Op::Fence(_) | Op::Poll | Op::StackCheck | Op::LoopEntry | Op::LoopHeader | Op::SidePath, [], None) => {
                true
            }
            (Op::Unwind | Op::Exit, [], None) | (Op::Return, [] | [_], None) | (Op::Jump | Op::Blackhole, _, None) => {
                true
            }
            (Op::Call, [Int, ..], _) | (Op::Function, [Long, ..], Some(_)) | (Op::Vector(_), [Long, ..], _) => true,
            (Op::Runtime(_), _, _) => true,
            _ => false,
        }
    }

    fn check_guards(&self, node: &Node, at: Position) -> Verdict {
        for &guard in node.guards.iter().flatten() {
            let position = match guard {
                Guard::Check(check) => match self.graph.op(check) {
                    Op::Guard(_) | Op::Assume(_) => self.positions[check],
                    _ => None,
                },
                Guard::Edge(block) => match self.cfg.predecessors[block][..] {
                    [from] if self.graph.op(self.graph.terminator(from)) == Op::Branch => Some((block, 0)),
                    _ => None,
                },
            };
            let position = position.ok_or("names a guard that is gone")?;
            require(self.precedes(position, at), "names a guard that does not dominate it")?;
        }
        Ok(())
    }

    fn check_frames(&self, value: Value, at: Position) -> Verdict {
        let node = &self.graph.nodes[value];
        let leaves = matches!(node.op, Op::Guard(_) | Op::Exit | Op::LoopEntry | Op::LoopHeader | Op::SidePath);
        require(node.exit.is_some() || !(leaves || node.on_exception == OnException::Exit), "has no exit")?;
        require(node.scope.is_some() || !node.op.is_safepoint(), "is a safepoint that has no scope")?;
        for observed in &node.observed {
            let is_removed = self.graph.op(observed.value) == Op::Virtual;
            require(is_removed || self.is_available(observed.value, at), "observes a value that does not dominate it")?;
            let is_object = self.graph.kind(observed.value) == Kind::Reference;
            require(is_object || observed.role != Role::Monitor, "holds the monitor of no object")?;
        }
        let Some(exit) = &node.exit else { return Ok(()) };
        let has_result_at_exit = matches!(node.op, Op::Call | Op::Runtime(RuntimeCall::Downcall));
        self.check_exit(exit, if has_result_at_exit { (at.0, at.1 + 1) } else { at })
    }

    fn check_exit(&self, exit: &Exit, at: Position) -> Verdict {
        let graph = self.graph;
        let mut has_its_values = true;
        graph.for_each_exit_value(exit, |value| {
            has_its_values &= self.is_available(value, at) || exit.objects.iter().any(|object| object.name == value);
        });
        require(has_its_values, "has a state with a value that does not dominate it")?;
        for state in graph.frames(exit.state) {
            require(state.locals <= state.slots.len(), "has a state that lacks locals")?;
            let mut held = state.lock.iter().chain(&state.monitors);
            require(held.all(|&object| graph.kind(object) == Kind::Reference), "holds the monitor of no object")?;
            require(state.lock.is_some() || !state.is_lock_elided, "has elided no lock")?;
            for (index, slot) in state.slots.iter().enumerate().skip(state.locals) {
                let is_wide = slot.is_some_and(|value| graph.kind(value).slots() == 2);
                require(!is_wide || state.slots.get(index + 1) == Some(&None), "has half an operand in its state")?;
            }
        }
        Ok(())
    }

    /// A collection updates references, but not an address inside an object.
    fn check_addresses(&self, node: &Node, at: Position) -> Verdict {
        for &address in node.args.iter().filter(|&&arg| self.graph.op(arg) == Op::Address) {
            let is_leaf_call = matches!(node.op, Op::Runtime(call) if call.convention() == Convention::Leaf);
            require(is_leaf_call, "takes an address inside an object, and is no leaf call")?;
            let made = self.positions[address].filter(|made| made.0 == at.0).ok_or("takes another block's address")?;
            let between = &self.graph.blocks[at.0].nodes[made.1..at.1];
            let may_be_stale = between.iter().any(|&value| self.graph.op(value).is_safepoint());
            require(!may_be_stale, "takes an address from before a safepoint")?;
        }
        Ok(())
    }
}

fn is_place(access: Access, args: &[Kind]) -> bool {
    match access.place {
        Place::Field | Place::FinalField => args == [Kind::Reference],
        Place::Element => args == [Kind::Reference, Kind::Int],
        Place::Unsafe | Place::Bytes => args == [Kind::Reference, Kind::Long],
        Place::Thread | Place::ThreadIdentity => args.is_empty(),
        Place::Native | Place::Metadata => matches!(args, [Kind::Int | Kind::Long]),
    }
}
