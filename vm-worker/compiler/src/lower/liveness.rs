//! Which references are live where. Constants are left out: each use loads one from its root slot.

use cranelift_entity::SecondaryMap;
use vm_classfile::Kind;

use crate::graph::{Block, Cfg, Graph, Op, Value};

pub fn is_tracked(graph: &Graph, value: Value) -> bool {
    let node = &graph.nodes[value];
    node.kind == Some(Kind::Reference) && !matches!(node.op, Op::Constant(_) | Op::Virtual)
}

pub struct Liveness {
    /// One more than a reference's bit, or zero.
    numbers: SecondaryMap<Value, u32>,
    /// By block, without its parameters.
    live_in: SecondaryMap<Block, Vec<u64>>,
    /// For every value. A guard's exit knows its condition, and so does not count as using it.
    pub use_counts: SecondaryMap<Value, u32>,
}

impl Liveness {
    pub fn new(graph: &Graph, cfg: &Cfg) -> Liveness {
        let mut liveness =
            Liveness { numbers: Default::default(), live_in: Default::default(), use_counts: Default::default() };
        let mut defined = SecondaryMap::<Block, Vec<u32>>::new();
        let mut count = 0;
        for &block in &cfg.order {
            for &value in &graph.blocks[block].nodes {
                let node = &graph.nodes[value];
                graph.for_each_use(value, |used| {
                    let is_known = matches!(node.op, Op::Guard(_)) && used == node.args[0];
                    liveness.use_counts[used] += u32::from(!is_known);
                    let home = graph.nodes[used].block;
                    if is_tracked(graph, used) && home != block {
                        if liveness.numbers[used] == 0 {
                            defined[home].push(count);
                            count += 1;
                            liveness.numbers[used] = count;
                        }
                        let (bit, live) = (liveness.numbers[used] as usize - 1, &mut liveness.live_in[block]);
                        live.resize(live.len().max(bit / 64 + 1), 0);
                        live[bit / 64] |= 1 << (bit % 64);
                    }
                });
                if matches!(node.op, Op::Guard(_)) {
                    liveness.use_counts[node.args[0]] += 1;
                }
            }
        }
        let has_loops = cfg.order.iter().any(|&block| cfg.is_loop_header(block));
        while liveness.sweep(graph, cfg, &defined, count.div_ceil(64) as usize) && has_loops {}
        liveness
    }

    fn sweep(&mut self, graph: &Graph, cfg: &Cfg, defined: &SecondaryMap<Block, Vec<u32>>, words: usize) -> bool {
        let mut changed = false;
        let mut live = vec![0; words];
        for &block in cfg.order.iter().rev() {
            live.fill(0);
            for &successor in &graph.blocks[block].successors {
                for (word, other) in live.iter_mut().zip(&self.live_in[successor]) {
                    *word |= other;
                }
            }
            for &bit in &defined[block] {
                live[bit as usize / 64] &= !(1 << (bit % 64));
            }
            self.live_in[block].resize(words, 0);
            for (word, new) in self.live_in[block].iter_mut().zip(&live) {
                changed |= new & !*word != 0;
                *word |= new;
            }
        }
        changed
    }

    pub fn is_live_in(&self, block: Block, value: Value) -> bool {
        let bit = self.numbers[value].checked_sub(1);
        bit.is_some_and(|bit| self.live_in[block][bit as usize / 64] >> (bit % 64) & 1 != 0)
    }
}
