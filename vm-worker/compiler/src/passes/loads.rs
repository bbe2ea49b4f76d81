//! Remembers what fields and elements hold, so that a load can take the value of an earlier load or store.
//!
//! A content is forgotten at any store that may overlap it, at a merge unless every way has it, and at a loop's header
//! if the loop may write it. Two fields are distinct if their offsets or types differ, and two elements if their types
//! do. Another thread's store need not be seen before the next acquire (JLS 17.4.5), which forgets all but final fields.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use vm_classfile::BasicType;

use crate::fold::Editor;
use crate::graph::{Access, Block, Cfg, Graph, Loop, Op, Order, Place, Value};

/// More would rarely stay in registers anyway.
const MAX_REMEMBERED: usize = 48;

/// The places that one store may change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Region {
    is_element: bool,
    offset: i32,
    basic_type: BasicType,
}

impl Region {
    pub fn of(access: Access) -> Option<Region> {
        let is_element = match access.place {
            Place::Field | Place::FinalField => false,
            Place::Element => true,
            _ => return None,
        };
        if access.order != Order::Plain {
            return None;
        }
        Some(Region { is_element, offset: access.offset, basic_type: access.basic_type })
    }
}

/// What some nodes may change.
#[derive(Default)]
pub struct Writes {
    heap: bool,
    elements: bool,
    regions: Vec<Region>,
}

impl Writes {
    pub fn of(graph: &Graph, nodes: impl Iterator<Item = Value>) -> Writes {
        let mut writes = Writes::default();
        for op in nodes.map(|value| graph.op(value)) {
            writes.heap |= op.clobbers_heap();
            writes.elements |= op.clobbers_elements();
            if let Op::Store(access) = op {
                writes.regions.extend(Region::of(Access { order: Order::Plain, ..access }));
            }
        }
        writes
    }

    pub fn may_change(&self, access: Access) -> bool {
        let is_clobbered = match access.place {
            Place::ThreadIdentity => return self.heap,
            Place::FinalField => false,
            Place::Element => self.elements,
            _ => self.heap,
        };
        is_clobbered || Region::of(access).is_none_or(|region| self.regions.contains(&region))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Content {
    access: Access,
    object: Value,
    index: Option<Value>,
    value: Value,
}

pub struct Loads {
    known: Vec<Content>,
    at_end: SecondaryMap<Block, Vec<Content>>,
    loop_writes: FxHashMap<Block, Writes>,
}

impl Loads {
    pub fn new(graph: &Graph, cfg: &Cfg) -> Loads {
        let loop_writes =
            Loop::find_all(cfg).iter().map(|it| (it.header, Writes::of(graph, it.nodes(graph)))).collect();
        Loads { known: Vec::new(), at_end: SecondaryMap::new(), loop_writes }
    }

    pub fn enter(&mut self, cfg: &Cfg, block: Block) {
        let mut forward = cfg.predecessors[block].iter().filter(|&&from| !cfg.is_back_edge(from, block));
        self.known = forward.next().map(|&first| self.at_end[first].clone()).unwrap_or_default();
        for &from in forward {
            self.known.retain(|content| self.at_end[from].contains(content));
        }
        if cfg.is_loop_header(block) {
            let writes = self.loop_writes.get(&block);
            self.known.retain(|content| writes.is_some_and(|writes| !writes.may_change(content.access)));
        }
    }

    pub fn leave(&mut self, block: Block) {
        self.at_end[block] = std::mem::take(&mut self.known);
    }

    /// Takes in a node's effect. For a load, it gives the value if that is known.
    pub fn visit(&mut self, editor: &mut Editor, value: Value) -> Option<Value> {
        let (op, args) = (editor.graph.op(value), editor.graph.args(value));
        let content = |access: Access, value| Content {
            access,
            object: args[0],
            index: (access.place == Place::Element).then(|| args[1]),
            value,
        };
        match op {
            Op::Load(access)
                if Region::of(access).is_some_and(|it| !it.is_element) && is_box(editor.graph, args[0]) =>
            {
                return Some(editor.graph.args(args[0])[1]);
            }
            Op::Load(access) if Region::of(access).is_some() => {
                let loaded = content(access, value);
                let Some(known) =
                    self.known.iter().find(|known| Content { value, ..**known } == loaded).map(|it| it.value)
                else {
                    self.remember(loaded);
                    return None;
                };
                // A store to an element narrows its value, and one to a field has had that done.
                return Some(if access.place == Place::Element {
                    editor.narrow(known, access.basic_type)
                } else {
                    known
                });
            }
            Op::Store(access) if Region::of(access).is_some() => {
                let stored = content(access, args[args.len() - 1]);
                self.known.retain(|known| !may_overlap(editor.graph, known, &stored));
                self.remember(stored);
            }
            _ if op.clobbers_elements() => {
                let writes = Writes::of(editor.graph, [value].into_iter());
                self.known.retain(|known| !writes.may_change(known.access));
            }
            _ => {}
        }
        None
    }

    fn remember(&mut self, content: Content) {
        if self.known.len() == MAX_REMEMBERED {
            self.known.remove(0);
        }
        self.known.push(content);
    }
}

/// Its only field holds its content.
fn is_box(graph: &Graph, object: Value) -> bool {
    matches!(graph.op(object), Op::Box(_))
}

fn may_overlap(graph: &Graph, first: &Content, second: &Content) -> bool {
    let is_unique = |value| matches!(graph.op(value), Op::New(_) | Op::NewArray(_) | Op::Constant(_));
    let are_distinct = |a, b| a != b && is_unique(a) && is_unique(b);
    Region::of(first.access) == Region::of(second.access)
        && !are_distinct(first.object, second.object)
        && !first.index.zip(second.index).is_some_and(|(a, b)| are_distinct(a, b))
}
