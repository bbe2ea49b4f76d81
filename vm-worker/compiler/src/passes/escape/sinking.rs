//! Partial escape analysis: allocates an object only on the side paths on which it escapes.
//!
//! A `SidePath` marker *takes over* an object if every use that can follow the marker is dominated by it, and it cannot
//! be reached twice by one object. If all escaping uses lie under such markers, nobody else knows the object when one is
//! passed. So nobody can tell if a copy is used from there on. The original then escapes nowhere, and is removed.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::candidate::{Candidate, Tolerance};
use super::live_region;
use crate::graph::{Access, Args, Block, Cfg, Graph, Node, Op, Place, Value};
use crate::output::Form;
use crate::passes::copier::Copier;
use crate::vm::Vm;

/// The copies may together be made so often for each run of the original.
pub const MAX_SHARE: f32 = 0.5;
const MAX_COPIES: usize = 4;

struct Object {
    value: Value,
    candidate: Candidate,
    escapes: Vec<Value>,
    /// One for each field that is ever written.
    stores: FxHashMap<i32, Value>,
    users: Vec<Block>,
}

/// Says whether it changed anything.
pub fn run(vm: &dyn Vm, graph: &mut Graph, comparisons: bool) -> bool {
    let cfg = Cfg::new(graph);
    let mut markers = FxHashMap::<Block, Value>::default();
    for &block in &cfg.order {
        let first = graph.blocks[block].nodes.iter().find(|&&value| graph.op(value) == Op::SidePath);
        markers.extend(first.map(|&marker| (block, marker)));
    }
    if markers.is_empty() {
        return false;
    }
    // A lock cannot pass to a copy.
    let objects = survey(vm, graph, &cfg, Tolerance { locks: false, comparisons });
    let plans: Vec<_> = objects.iter().filter_map(|it| Some((it, it.takers(graph, &cfg, &markers)?))).collect();
    // Each copy adds uses of its marker's values. Those were used there already, so the other plans stay right.
    for (object, takers) in &plans {
        for &marker in takers {
            object.copy_at(graph, &cfg, marker);
        }
    }
    !plans.is_empty()
}

/// The allocations that escape, in order.
fn survey(vm: &dyn Vm, graph: &Graph, cfg: &Cfg, tolerance: Tolerance) -> Vec<Object> {
    let (mut objects, mut index) = (Vec::<Object>::new(), FxHashMap::<Value, usize>::default());
    for &value in cfg.order.iter().flat_map(|&block| &graph.blocks[block].nodes) {
        let node = &graph.nodes[value];
        for (position, arg) in node.args.iter().enumerate() {
            let Some(&at) = index.get(arg) else { continue };
            let object = &mut objects[at];
            if !object.candidate.admit(vm, graph, value, position, tolerance) {
                object.escapes.push(value);
            } else if let (Op::Store(_), Some((offset, _))) =
                (node.op, object.candidate.accessed_field(vm, graph, value))
            {
                object.stores.insert(offset, value);
            }
        }
        graph.for_each_use(value, |used| {
            if let Some(&at) = index.get(&used) {
                objects[at].users.push(node.block);
            }
        });
        if let Some(candidate) = Candidate::of(vm, graph, value).filter(|it| it.form != Form::Box) {
            index.insert(value, objects.len());
            objects.push(Object {
                value,
                candidate,
                escapes: Vec::new(),
                stores: FxHashMap::default(),
                users: Vec::new(),
            });
        }
    }
    objects.retain(|object| !object.escapes.is_empty());
    objects
}

impl Object {
    /// The markers that take it over, if there are any for all its escapes and that saves allocations.
    fn takers(&self, graph: &Graph, cfg: &Cfg, markers: &FxHashMap<Block, Value>) -> Option<Vec<Value>> {
        let home = graph.nodes[self.value].block;
        if self.escapes.iter().any(|&escape| graph.nodes[escape].block == home) {
            return None;
        }
        let mut live = EntitySet::new();
        live.extend(live_region(graph, cfg, self.value, &self.users).into_iter().skip(1));
        let mut blocks = Vec::new();
        for &escape in &self.escapes {
            let is_before_escape = |marker| {
                let nodes = &graph.blocks[graph.nodes[escape].block].nodes;
                !nodes.iter().skip_while(|&&value| value != escape).any(|&value| value == marker)
            };
            let dominators =
                std::iter::successors(Some(graph.nodes[escape].block), |&it| Some(cfg.dominators.parent(it)));
            blocks.push(dominators.take_while(|&block| block != home).find(|block| {
                markers.get(block).is_some_and(|&marker| is_before_escape(marker))
                    && encloses(graph, cfg, *block, &live)
            })?);
        }
        blocks.sort_by_key(|&block| cfg.position(block));
        let mut outermost = Vec::<Block>::new();
        for block in blocks {
            if !outermost.iter().any(|&outer| cfg.dominators.dominates(outer, block)) {
                outermost.push(block);
            }
        }
        let frequency: f32 = outermost.iter().map(|&block| graph.blocks[block].frequency).sum();
        let pays = outermost.len() <= MAX_COPIES && frequency <= MAX_SHARE * graph.blocks[home].frequency;
        pays.then(|| outermost.iter().map(|block| markers[block]).collect())
    }

    fn copy_at(&self, graph: &mut Graph, cfg: &Cfg, marker: Value) {
        let block = graph.nodes[marker].block;
        let position = graph.blocks[block].nodes.iter().position(|&value| value == marker).expect("it is its block's");
        let rest = graph.blocks[block].nodes.split_off(position + 1);
        let Node { op, kind, ref args, .. } = graph.nodes[self.value];
        let copy = graph.append(block, Node { op, kind, args: args.clone(), ..graph.nodes[marker].clone() });
        graph.copy_type(self.value, copy);
        for store in self.candidate.fields.iter().filter_map(|(offset, _)| self.stores.get(offset)) {
            copy_field(graph, block, *store, self.value, copy);
        }
        graph.append(block, Node::new(Op::Publish, None, &[copy]));
        graph.blocks[block].nodes.extend(&rest);

        let below = cfg.order.iter().filter(|&&other| other != block && cfg.dominators.dominates(block, other));
        let dominated: Vec<Value> = below.flat_map(|&other| &graph.blocks[other].nodes).copied().chain(rest).collect();
        let mut renamer = Copier::new(graph, [(self.value, copy)].into_iter().collect());
        for value in dominated {
            renamer.rename_in(value);
        }
    }
}

/// Whether the object, once it has entered the block, is dead before it leaves what that dominates or comes back.
fn encloses(graph: &Graph, cfg: &Cfg, start: Block, live: &EntitySet<Block>) -> bool {
    let (mut pending, mut seen) = (vec![start], EntitySet::new());
    while let Some(block) = pending.pop() {
        for &next in graph.blocks[block].successors.iter().filter(|&&next| live.contains(next)) {
            if next == start || !cfg.dominators.dominates(start, next) {
                return false;
            }
            if seen.insert(next) {
                pending.push(next);
            }
        }
    }
    true
}

/// Copies what `store` writes. A constructor may still be to come, so no field is taken to be final.
fn copy_field(graph: &mut Graph, block: Block, store: Value, from: Value, to: Value) {
    let Op::Store(written) = graph.op(store) else { unreachable!("only stores are noted") };
    let place = if written.place == Place::Element { Place::Element } else { Place::Field };
    let access = Access::plain(place, written.basic_type, written.offset);
    let mut args = Args::from(graph.args(store));
    args.pop();
    args[0] = from;
    let content = graph.append(block, Node::new(Op::Load(access), Some(access.basic_type.kind()), &args));
    args[0] = to;
    args.push(content);
    graph.append(block, Node::new(Op::Store(access), None, &args));
}
