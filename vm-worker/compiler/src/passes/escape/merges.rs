//! Lets escape analysis follow objects through merges and around loops.
//!
//! A *web* is a set of allocations of one class and length, and of the parameters that they are passed to, where those parameters
//! receive nothing else. Each such parameter is then an instance of exactly that class.
//!
//! Suppose that no member escapes or is locked, and that one which a jump passes on is passed once and is dead afterwards.
//! Then no two live members are ever the same object, so nobody can tell if a jump passes a copy. Each parameter therefore
//! becomes an allocation of its own, whose fields are the new parameters. Such an allocation has no frame state, so it
//! must be removed at once. That is certain, since it has only uses that its candidate has admitted.

use rustc_hash::FxHashMap;

use super::candidate::{Candidate, Tolerance};
use super::live_region;
use crate::abi::ARRAY_BASE_OFFSET;
use crate::graph::{Access, Args, Block, Cfg, Graph, Node, Op, Place, Type, Value};
use crate::output::Form;
use crate::passes::parameters;
use crate::vm::{Constant, Vm};

struct Web {
    candidate: Candidate,
    parameters: Vec<Value>,
    is_removable: bool,
}

struct Webs {
    webs: Vec<Web>,
    /// Each member's web.
    index: FxHashMap<Value, usize>,
}

/// Says whether it changed anything. A new type lets checks fold, so a web may become removable in the next round.
pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, tolerance: Tolerance) -> bool {
    let mut webs = Webs::find(vm, graph, cfg);
    if webs.webs.is_empty() {
        return false;
    }
    webs.judge(vm, graph, cfg, Tolerance { locks: false, ..tolerance });
    let mut has_changed = false;
    for web in &webs.webs {
        let exact = Type::instance_of_exactly(web.candidate.class);
        for &parameter in &web.parameters {
            has_changed |= std::mem::replace(&mut graph.types[parameter], exact) != exact;
            if web.is_removable {
                split(vm, graph, cfg, parameter, &web.candidate);
                has_changed = true;
            }
        }
    }
    has_changed
}

fn inputs<'a>(graph: &'a Graph, cfg: &'a Cfg, parameter: Value) -> impl Iterator<Item = Value> + 'a {
    let block = graph.nodes[parameter].block;
    let index = graph.blocks[block].parameters.iter().position(|&it| it == parameter).expect("it is its block's");
    cfg.predecessors[block].iter().map(move |&from| graph.args(graph.terminator(from))[index])
}

/// What each parameter always is, if it always is one kind of allocation.
fn origins(vm: &dyn Vm, graph: &Graph, cfg: &Cfg, parameters: &[Value]) -> FxHashMap<Value, Candidate> {
    let origin = |known: &FxHashMap<Value, Candidate>, value: Value| {
        known.get(&value).cloned().or_else(|| Candidate::of(vm, graph, value))
    };
    // A first input comes by a forward edge, so it has been seen. Each guess stands until another input refutes it.
    let mut known = FxHashMap::default();
    for &parameter in parameters {
        if let Some(guess) = inputs(graph, cfg, parameter).next().and_then(|first| origin(&known, first)) {
            known.insert(parameter, guess);
        }
    }
    loop {
        let before = known.len();
        for parameter in parameters {
            if let Some(guess) = known.get(parameter)
                && inputs(graph, cfg, *parameter).any(|input| origin(&known, input).as_ref() != Some(guess))
            {
                known.remove(parameter);
            }
        }
        if known.len() == before {
            return known;
        }
    }
}

impl Webs {
    fn find(vm: &dyn Vm, graph: &Graph, cfg: &Cfg) -> Webs {
        let all: Vec<Value> =
            cfg.order[1..].iter().flat_map(|&block| &graph.blocks[block].parameters).copied().collect();
        let origins = origins(vm, graph, cfg, &all);
        let mut neighbours = FxHashMap::<Value, Vec<Value>>::default();
        for &parameter in all.iter().filter(|it| origins.contains_key(it)) {
            for input in inputs(graph, cfg, parameter) {
                neighbours.entry(parameter).or_default().push(input);
                neighbours.entry(input).or_default().push(parameter);
            }
        }
        let (mut webs, mut index) = (Vec::new(), FxHashMap::default());
        for first in &all {
            let (Some(candidate), false) = (origins.get(first), index.contains_key(first)) else { continue };
            let (mut pending, mut parameters) = (vec![*first], Vec::new());
            while let Some(member) = pending.pop() {
                if index.insert(member, webs.len()).is_none() {
                    pending.extend(&neighbours[&member]);
                    if origins.contains_key(&member) {
                        parameters.push(member);
                    }
                }
            }
            webs.push(Web { candidate: candidate.clone(), parameters, is_removable: true });
        }
        Webs { webs, index }
    }

    /// Finds the fields of each web, and whether it can be removed.
    fn judge(&mut self, vm: &dyn Vm, graph: &Graph, cfg: &Cfg, tolerance: Tolerance) {
        let mut users = FxHashMap::<Value, Vec<Block>>::default();
        let mut handovers = Vec::new();
        for &value in cfg.order.iter().flat_map(|&block| &graph.blocks[block].nodes) {
            let node = &graph.nodes[value];
            for (position, arg) in node.args.iter().enumerate() {
                let Some(&web) = self.index.get(arg) else { continue };
                let web = &mut self.webs[web];
                web.is_removable &= if node.op == Op::Jump {
                    let target = graph.blocks[node.block].successors[0];
                    handovers.push((*arg, target));
                    self.index.contains_key(&graph.blocks[target].parameters[position])
                        && !node.args[..position].contains(arg)
                } else {
                    web.candidate.admit(vm, graph, value, position, tolerance)
                };
            }
            graph.for_each_use(value, |used| {
                if self.index.contains_key(&used) {
                    users.entry(used).or_default().push(node.block);
                }
            });
        }
        for (member, target) in handovers {
            let web = &mut self.webs[self.index[&member]];
            web.is_removable =
                web.is_removable && !live_region(graph, cfg, member, &users[&member])[1..].contains(&target);
        }
    }
}

/// Makes the parameter an allocation, and has each jump pass the fields of its object instead.
fn split(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, parameter: Value, candidate: &Candidate) {
    let block = graph.nodes[parameter].block;
    let place = |graph: &mut Graph, object: Value, &(offset, basic_type)| -> (Access, Args) {
        let Form::Array(_) = candidate.form else {
            return (Access::plain(Place::FinalField, basic_type, offset), [object][..].into());
        };
        let index = graph.constant(Constant::Int((offset - ARRAY_BASE_OFFSET) >> vm.abi().size_shift(basic_type)));
        (Access::plain(Place::Element, basic_type, ARRAY_BASE_OFFSET), [object, index][..].into())
    };
    let objects: Vec<Value> = inputs(graph, cfg, parameter).collect();
    parameters::retain(graph, cfg, block, |_, _, kept| kept != parameter);
    for (&from, object) in cfg.predecessors[block].iter().zip(objects) {
        let jump = graph.blocks[from].nodes.pop().expect("a predecessor ends in a jump");
        for field in &candidate.fields {
            let (access, args) = place(graph, object, field);
            let content = graph.append(from, Node::new(Op::Load(access), Some(field.1.kind()), &args));
            graph.nodes[jump].args.push(content);
        }
        graph.blocks[from].nodes.push(jump);
    }
    let contents: Vec<Value> =
        candidate.fields.iter().map(|field| graph.add_parameter(block, field.1.kind())).collect();
    let rest = std::mem::replace(&mut graph.blocks[block].nodes, vec![parameter]);
    if candidate.form == Form::Box {
        let absent = graph.constant(Constant::Null);
        let node = &mut graph.nodes[parameter];
        (node.op, node.args) = (Op::Box(candidate.class), [absent, contents[0]].into_iter().collect());
    } else {
        graph.nodes[parameter].op = Op::New(candidate.class);
        if let (Form::Array(length), Some((element, _))) = (candidate.form, vm.class(candidate.class).element) {
            let args = [candidate.class.0, length].map(|number| graph.constant(Constant::Int(number as i32)));
            (graph.nodes[parameter].op, graph.nodes[parameter].args) = (Op::NewArray(element), args[..].into());
        }
        for (field, content) in candidate.fields.iter().zip(contents) {
            let (access, mut args) = place(graph, parameter, field);
            args.push(content);
            graph.append(block, Node::new(Op::Store(access), None, &args));
        }
    }
    graph.blocks[block].nodes.extend(rest);
}
