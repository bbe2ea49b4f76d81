//! Copies nodes, such as one iteration of a loop. A copy, and its exit, use the copies that were made before it.

use rustc_hash::FxHashMap;

use crate::graph::{Args, Block, Graph, Node, StateId, Value};

pub struct Copier<'a> {
    pub graph: &'a mut Graph,
    renamed: FxHashMap<Value, Value>,
    states: FxHashMap<StateId, StateId>,
}

/// What stands for each block, and for each of their values.
pub struct Copies {
    pub blocks: FxHashMap<Block, Block>,
    pub values: FxHashMap<Value, Value>,
}

/// Each block comes after those that dominate it. An edge to any other block leads there from the copy too.
pub fn copy_blocks(graph: &mut Graph, originals: &[Block], frequency_share: f32) -> Copies {
    let (mut blocks, mut parameters) = (FxHashMap::default(), FxHashMap::default());
    for &block in originals {
        let copy = graph.add_block(graph.blocks[block].frequency * frequency_share, graph.blocks[block].cold);
        for parameter in graph.blocks[block].parameters.clone() {
            let new = graph.add_parameter_like(copy, parameter);
            graph.copy_range(parameter, new);
            parameters.insert(parameter, new);
        }
        blocks.insert(block, copy);
    }
    let mut copier = Copier::new(graph, parameters);
    for &block in originals {
        let (original, copy) = (copier.graph.blocks[block].clone(), blocks[&block]);
        for value in original.nodes {
            copier.copy(value, copy);
        }
        copier.graph.blocks[copy].successors =
            original.successors.iter().map(|to| *blocks.get(to).unwrap_or(to)).collect();
    }
    Copies { blocks, values: copier.renamed }
}

impl Copier<'_> {
    /// `renamed` says what stands for each block parameter, or other value.
    pub fn new(graph: &mut Graph, renamed: FxHashMap<Value, Value>) -> Copier<'_> {
        Copier { graph, renamed, states: FxHashMap::default() }
    }

    pub fn renamed_args(&self, value: Value) -> Args {
        self.graph.args(value).iter().map(|&arg| self.renamed(arg)).collect()
    }

    pub fn copy(&mut self, value: Value, into: Block) {
        // A call's exit has its own result.
        self.renamed.insert(value, self.graph.nodes.next_key());
        let node = self.renamed_node(value);
        debug_assert!(node.guards.is_none(), "a copy would name the original's guards");
        let copy = self.graph.append(into, node);
        self.graph.copy_type(value, copy);
        self.graph.copy_range(value, copy);
    }

    /// Changes the node itself. Other nodes may share its states, so it gets new ones.
    pub fn rename_in(&mut self, value: Value) {
        let mut is_user = false;
        self.graph.for_each_use(value, |used| is_user |= self.renamed.contains_key(&used));
        if is_user {
            self.graph.nodes[value] = self.renamed_node(value);
        }
    }

    fn renamed_node(&mut self, value: Value) -> Node {
        let mut node = self.graph.nodes[value].clone();
        for used in node.own_uses_mut() {
            *used = self.renamed(*used);
        }
        if let Some(exit) = &mut node.exit {
            exit.state = self.copy_state(exit.state);
        }
        node
    }

    fn renamed(&self, value: Value) -> Value {
        self.renamed.get(&value).copied().unwrap_or(value)
    }

    fn copy_state(&mut self, original: StateId) -> StateId {
        if let Some(&copy) = self.states.get(&original) {
            return copy;
        }
        let mut state = self.graph.states[original].clone();
        for value in state.values_mut() {
            *value = self.renamed(*value);
        }
        state.caller = state.caller.map(|caller| self.copy_state(caller));
        let copy = self.graph.states.push(state);
        self.states.insert(original, copy);
        copy
    }
}
