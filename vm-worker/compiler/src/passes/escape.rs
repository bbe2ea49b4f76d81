//! Replaces an object that never leaves the compiled code with its fields' values, and drops its locking.
//!
//! An object stays if anything but an access to its own fields, a lock or a frame uses it. So no other value is the same
//! object, no other thread can see it or contend for it, and each load reads the last store on its path. Exits describe
//! what a removed object holds and how often it is locked, so that the runtime can allocate it after all.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use vm_classfile::BasicType;

use crate::abi::ARRAY_BASE_OFFSET;
use crate::graph::{Block, Cfg, Graph, Node, Op, Place, Substitutions, Value, Virtual};
use crate::switches::{Optimization, Switches};
use crate::vm::{ClassId, Vm};

const MAX_ARRAY_LENGTH: i64 = 16;
const MAX_FIELDS: usize = 32;

struct Candidate {
    class: ClassId,
    array_length: Option<u32>,
    /// Those that are accessed, by offset.
    fields: Vec<(i32, BasicType)>,
    users: EntitySet<Value>,
    blocks: Vec<Block>,
}

/// Says whether it removed anything.
pub fn run(vm: &dyn Vm, graph: &mut Graph, switches: &Switches) -> bool {
    let cfg = Cfg::new(graph);
    let mut substitutions = Substitutions::default();
    let mut removed = false;
    let drops_locks = switches.allows(Optimization::LockElimination);
    let mut candidates: Vec<_> = find_candidates(vm, graph, &cfg, drops_locks).into_iter().collect();
    candidates.sort_by_key(|&(object, _)| object);
    for (object, candidate) in candidates {
        let region = live_region(graph, &cfg, object, &candidate);
        if let Some(locks) = count_locks(graph, &cfg, object, &region) {
            Replacement { vm, graph, cfg: &cfg, object, candidate, substitutions: &mut substitutions }
                .run(&region, &locks);
            removed = true;
        }
    }
    graph.substitute(&substitutions);
    removed
}

fn candidate(vm: &dyn Vm, graph: &Graph, value: Value) -> Option<Candidate> {
    let (class, array_length) = match graph.op(value) {
        Op::New(class) => {
            let info = vm.class(class);
            if info.has_finalizer || info.is_reference {
                return None;
            }
            (class, None)
        }
        Op::NewArray(_) => {
            let length = graph.as_integer(graph.args(value)[1]).filter(|it| (0..=MAX_ARRAY_LENGTH).contains(it))?;
            (graph.as_class(graph.args(value)[0])?, Some(length as u32))
        }
        _ => return None,
    };
    Some(Candidate { class, array_length, fields: Vec::new(), users: EntitySet::new(), blocks: Vec::new() })
}

/// The field or element of its first argument that a node accesses, if that is known.
fn accessed_field(vm: &dyn Vm, graph: &Graph, value: Value, array_length: Option<u32>) -> Option<(i32, BasicType)> {
    let (Op::Load(access) | Op::Store(access)) = graph.op(value) else { return None };
    let offset = match (access.place, array_length) {
        (Place::Field | Place::FinalField, None) => access.offset,
        (Place::Element, Some(length)) => {
            let index = graph.as_integer(graph.args(value)[1]).filter(|index| (0..length.into()).contains(index))?;
            ARRAY_BASE_OFFSET + ((index as i32) << vm.abi().size_shift(access.basic_type))
        }
        _ => return None,
    };
    Some((offset, access.basic_type))
}

fn find_candidates(vm: &dyn Vm, graph: &Graph, cfg: &Cfg, drops_locks: bool) -> FxHashMap<Value, Candidate> {
    let mut candidates = FxHashMap::<Value, Candidate>::default();
    for &value in cfg.order.iter().flat_map(|&block| &graph.blocks[block].nodes) {
        let node = &graph.nodes[value];
        for (position, arg) in node.args.iter().enumerate() {
            let Some(candidate) = candidates.get_mut(arg) else { continue };
            let field = if position == 0 { accessed_field(vm, graph, value, candidate.array_length) } else { None };
            let is_harmless = match field {
                Some(field) if candidate.fields.contains(&field) => true,
                Some(field) => {
                    candidate.fields.push(field);
                    candidate.fields.len() <= MAX_FIELDS
                        && candidate.fields.iter().filter(|it| it.0 == field.0).count() == 1
                }
                None => {
                    matches!(node.op, Op::KeepAlive | Op::Publish | Op::Assume(_))
                        || (drops_locks && matches!(node.op, Op::Lock | Op::Unlock))
                }
            };
            if !is_harmless {
                candidates.remove(arg);
            }
        }
        if !candidates.is_empty() {
            graph.for_each_use(value, |used| {
                if let Some(candidate) = candidates.get_mut(&used) {
                    candidate.users.insert(value);
                    candidate.blocks.push(node.block);
                }
            });
        }
        if let Some(candidate) = candidate(vm, graph, value) {
            candidates.insert(value, candidate);
        }
    }
    candidates
}

/// The blocks on the paths from the allocation to its uses, in order. The allocation's own comes first.
fn live_region(graph: &Graph, cfg: &Cfg, object: Value, candidate: &Candidate) -> Vec<Block> {
    let home = graph.nodes[object].block;
    let (mut region, mut pending, mut seen) = (vec![home], candidate.blocks.clone(), EntitySet::new());
    seen.insert(home);
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            region.push(block);
            pending.extend(&cfg.predecessors[block]);
        }
    }
    region.sort_by_key(|&block| cfg.position(block));
    region
}

/// How often the object is locked at the start of each block, unless that depends on the path.
fn count_locks(graph: &Graph, cfg: &Cfg, object: Value, region: &[Block]) -> Option<FxHashMap<Block, u32>> {
    let (mut at_start, mut at_end) = (FxHashMap::default(), FxHashMap::<Block, u32>::default());
    for &block in region {
        let mut locks = if block == region[0] { 0 } else { *at_end.get(&cfg.predecessors[block][0])? };
        at_start.insert(block, locks);
        for &value in graph.blocks[block].nodes.iter().filter(|&&value| graph.args(value) == [object]) {
            locks = locks.checked_add_signed(lock_change(graph.op(value)))?;
        }
        at_end.insert(block, locks);
    }
    let agrees = |block: &Block| cfg.predecessors[*block].iter().all(|from| at_end[from] == at_start[block]);
    if region[1..].iter().all(agrees) { Some(at_start) } else { None }
}

fn lock_change(op: Op) -> i32 {
    match op {
        Op::Lock => 1,
        Op::Unlock => -1,
        _ => 0,
    }
}

struct Replacement<'a> {
    vm: &'a dyn Vm,
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    object: Value,
    candidate: Candidate,
    substitutions: &'a mut Substitutions,
}

impl Replacement<'_> {
    /// Every merge gets a parameter for every field. Those that are not needed are cleaned up afterwards.
    fn run(mut self, region: &[Block], locks: &FxHashMap<Block, u32>) {
        let kinds: Vec<_> = self.candidate.fields.iter().map(|field| field.1.kind()).collect();
        let mut at_end = SecondaryMap::<Block, Vec<Value>>::new();
        for &block in region {
            let mut contents: Vec<Value> = match self.cfg.predecessors[block][..] {
                _ if block == region[0] => kinds.iter().map(|&kind| self.graph.zero(kind)).collect(),
                [only] => at_end[only].clone(),
                _ => kinds.iter().map(|&kind| self.graph.add_parameter(block, kind)).collect(),
            };
            self.rewrite(block, &mut contents, locks[&block]);
            at_end[block] = contents;
        }
        for predecessors in region[1..].iter().map(|&block| &self.cfg.predecessors[block]).filter(|it| it.len() > 1) {
            for &from in predecessors {
                let jump = self.graph.terminator(from);
                self.graph.nodes[jump].args.extend(at_end[from].iter().copied());
            }
        }
        self.graph.nodes[self.object] = Node::new(Op::Virtual, self.graph.nodes[self.object].kind, &[]);
    }

    fn rewrite(&mut self, block: Block, contents: &mut [Value], mut locks: u32) {
        for value in std::mem::take(&mut self.graph.blocks[block].nodes) {
            if self.graph.args(value).first() == Some(&self.object) {
                locks = locks.wrapping_add_signed(lock_change(self.graph.op(value)));
                self.replace_access(block, value, contents);
            } else if value != self.object {
                if self.candidate.users.contains(value) {
                    self.describe(value, contents, locks);
                }
                self.graph.blocks[block].nodes.push(value);
            }
        }
    }

    fn replace_access(&mut self, block: Block, value: Value, contents: &mut [Value]) {
        let field = accessed_field(self.vm, self.graph, value, self.candidate.array_length);
        let Some(index) = self.candidate.fields.iter().position(|&known| Some(known) == field) else { return };
        let (node, basic_type) = (&self.graph.nodes[value], self.candidate.fields[index].1);
        if matches!(node.op, Op::Load(_)) {
            return self.substitutions.insert(value, contents[index]);
        }
        contents[index] = node.args[node.args.len() - 1];
        if matches!(basic_type, BasicType::Byte | BasicType::Char | BasicType::Short) {
            let narrowing = Node::new(Op::Convert(basic_type), Some(basic_type.kind()), &contents[index..=index]);
            contents[index] = self.graph.append(block, narrowing);
        }
    }

    fn describe(&mut self, value: Value, contents: &[Value], locks: u32) {
        let Candidate { class, array_length, ref fields, .. } = self.candidate;
        let fields =
            fields.iter().zip(contents).map(|(&(offset, basic_type), &value)| (offset, basic_type, value)).collect();
        if let Some(exit) = &mut self.graph.nodes[value].exit {
            exit.objects.push(Virtual { name: self.object, class, array_length, fields, locks });
        }
    }
}
