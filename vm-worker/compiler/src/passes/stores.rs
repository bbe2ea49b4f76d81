//! Drops stores that change nothing that can be seen, and takes the fence off those that no other thread can see yet.
//!
//! It looks at one block at a time. A new object is private until a node does anything with it but access its fields.
//! Its fields hold zero until they are stored to. A volatile store to it synchronizes with nobody, and need only be
//! visible before the object is.
//!
//! A plain store is dead if the same place is stored to again, and nothing in between may read it, exit or order accesses.

use super::loads::Region;
use crate::graph::{Access, Args, Block, Cfg, Graph, Node, Op, Order, Place, Value};

pub fn run(graph: &mut Graph) {
    for block in Cfg::new(graph).order {
        initialize_plainly(graph, block);
        drop_overwritten(graph, block);
    }
}

fn initialize_plainly(graph: &mut Graph, block: Block) {
    // Each with the offsets that have been stored to.
    let mut private = Vec::<(Value, Vec<i32>)>::new();
    for value in std::mem::take(&mut graph.blocks[block].nodes) {
        let (op, args) = (graph.op(value), Args::from(graph.args(value)));
        let keeps_first_private = match op {
            Op::Load(access) | Op::Store(access) => matches!(access.place, Place::Field | Place::FinalField),
            _ => op == Op::Publish,
        };
        private.retain(|(object, _)| !args[usize::from(keeps_first_private)..].contains(object));
        graph.blocks[block].nodes.push(value);
        match (op, private.iter_mut().find(|(object, _)| args.first() == Some(object))) {
            (Op::New(_), _) => private.push((value, Vec::new())),
            (Op::Store(access), Some((object, written))) => {
                if args[1] == graph.zero(graph.kind(args[1])) && !written.contains(&access.offset) {
                    graph.blocks[block].nodes.pop();
                    continue;
                }
                written.push(access.offset);
                if access.order == Order::Volatile {
                    graph.nodes[value].op = Op::Store(Access { order: Order::Plain, ..access });
                    graph.append(block, Node::new(Op::Publish, None, &[*object]));
                }
            }
            _ => {}
        }
    }
}

fn drop_overwritten(graph: &mut Graph, block: Block) {
    let mut later_stores = Vec::<(Access, &[Value])>::new();
    let mut dead = Vec::new();
    for &value in graph.blocks[block].nodes.iter().rev() {
        match graph.op(value) {
            Op::Store(access) if Region::of(access).is_some() => {
                let (_, place) = graph.args(value).split_last().expect("a store has a value");
                if later_stores.contains(&(access, place)) {
                    dead.push(value);
                } else {
                    later_stores.push((access, place));
                }
            }
            Op::Load(access) if Region::of(access).is_some() => {
                later_stores.retain(|&(stored, _)| Region::of(stored) != Region::of(access));
            }
            op if op.is_pure() => {}
            _ => later_stores.clear(),
        }
    }
    graph.remove_nodes(&[block], |value, _| dead.contains(&value));
}
