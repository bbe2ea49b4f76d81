//! Sends a jump straight to where the next block's test would send it, when its argument decides that test.
//!
//! An inlined method that returns a boolean, or an object or null, leaves this shape. The block that is skipped has no
//! effect, and defines nothing that is used elsewhere.

use cranelift_entity::SecondaryMap;

use crate::graph::{Block, Cfg, Graph, Op, Relation, Value};

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let mut uses = SecondaryMap::<Value, u32>::new();
    for &value in cfg.order.iter().flat_map(|&block| &graph.blocks[block].nodes) {
        graph.for_each_use(value, |used| uses[used] += 1);
    }
    for &block in cfg.order.iter().filter(|&&block| !cfg.is_loop_header(block)) {
        let Some(constant) = compared_constant(graph, block, &uses) else { continue };
        let mut joins = [None; 2];
        for &from in &cfg.predecessors[block] {
            let jump = graph.terminator(from);
            if graph.blocks[from].successors[..] != [block] || graph.as_constant(graph.args(jump)[0]).is_none() {
                continue;
            }
            let way = usize::from(graph.args(jump)[0] != constant);
            let join = *joins[way].get_or_insert_with(|| split_successor(graph, block, way));
            graph.nodes[jump].args.clear();
            graph.blocks[from].successors[0] = join;
        }
    }
}

/// If the block only compares its one parameter with a constant and branches, and nothing else uses either.
fn compared_constant(graph: &Graph, block: Block, uses: &SecondaryMap<Value, u32>) -> Option<Value> {
    let data = &graph.blocks[block];
    let (&[parameter], &[test, branch]) = (&data.parameters[..], &data.nodes[..]) else { return None };
    let is_plain_test =
        graph.op(test) == Op::Test(Relation::Equal) && graph.op(branch) == Op::Branch && graph.args(branch) == [test];
    let &[left, right] = graph.args(test) else { return None };
    let compares_bits = graph.as_integer(right).is_some() || graph.is_null(right);
    (is_plain_test && left == parameter && compares_bits && uses[parameter] == 1 && uses[test] == 1).then_some(right)
}

/// Puts a new block on one way out of a branch, so that jumps may lead to the old successor, which it returns.
fn split_successor(graph: &mut Graph, block: Block, way: usize) -> Block {
    let successor = graph.blocks[block].successors[way];
    let edge = graph.add_block(graph.blocks[successor].frequency, graph.blocks[successor].cold);
    graph.jump(edge, successor, &[]);
    graph.blocks[block].successors[way] = edge;
    successor
}
