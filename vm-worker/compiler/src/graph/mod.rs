//! The SSA graph: blocks of nodes in the order in which they run, each block ending in a terminator.
//!
//! Only a jump passes arguments, and only a jump may lead to a block with several predecessors. Constants belong to no
//! block. No node that is live across a safepoint holds an address inside an object.

mod cfg;
mod dominators;
mod guard;
mod history;
mod loops;
mod op;
mod print;
mod range;
mod state;
pub mod vector;
mod verify;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vm_classfile::Kind;
use vm_classfile::bytecode::BinaryOp;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use guard::{Guard, Guards, Shape};
pub use history::History;
pub use loops::Loop;
pub use op::{Access, Barrier, Math, Op, Order, Place, Relation};
pub use range::Range;
pub use state::{Exit, Observed, OnException, State, StateId, Virtual};

use crate::output::Scope;
use crate::vm::{ClassId, Constant, ObjectId};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

pub type Args = SmallVec<[Value; 4]>;

pub const ENTRY: Block = Block(0);

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub kind: Option<Kind>,
    pub args: Args,
    pub block: Block,
    /// For a safepoint: an index into [`Graph::scopes`].
    pub scope: Option<u32>,
    pub on_exception: OnException,
    pub exit: Option<Box<Exit>>,
    /// For a safepoint: what a walk of the stack may read from the frames that wait there.
    pub observed: Vec<Observed>,
    /// For the load of a field or an element: what its object must be.
    pub shape: Option<Shape>,
    /// For a node that can fault: what protects it. `None` pins it.
    pub guards: Option<Guards>,
}

impl Node {
    pub fn new(op: Op, kind: Option<Kind>, args: &[Value]) -> Node {
        Node {
            op,
            kind,
            args: args.into(),
            block: ENTRY,
            scope: None,
            on_exception: OnException::Continue,
            exit: None,
            observed: Vec::new(),
            shape: None,
            guards: None,
        }
    }

    /// Whether it has no effect, and yet traps or reads stray memory for some arguments.
    pub fn can_fault(&self) -> bool {
        match self.op {
            Op::Binary(BinaryOp::Div | BinaryOp::Rem) => matches!(self.kind, Some(Kind::Int | Kind::Long)),
            Op::Math(Math::UnsignedDivide | Math::UnsignedRemainder) => true,
            Op::ClassOf | Op::ArrayLength | Op::Mirror | Op::MirroredClass | Op::IsSubtype | Op::Load(_) => true,
            _ => false,
        }
    }

    /// The values that it uses, but for those in its exit's states, which nodes share.
    pub fn own_uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let objects = self.exit.iter_mut().flat_map(|exit| &mut exit.objects);
        let fields = objects.flat_map(|object| &mut object.fields).map(|(_, _, value)| value);
        self.args.iter_mut().chain(fields).chain(self.observed.iter_mut().map(|observed| &mut observed.value))
    }

    pub fn with_exit(self, exit: Exit) -> Node {
        Node { exit: Some(Box::new(exit)), ..self }
    }
}

#[derive(Clone, Default)]
pub struct BlockData {
    pub parameters: Vec<Value>,
    pub nodes: Vec<Value>,
    pub successors: SmallVec<[Block; 2]>,
    /// Estimated runs for each entry into the compiled code.
    pub frequency: f32,
    /// It is laid out after all other code.
    pub cold: bool,
}

/// What is known about a reference. The class is never one that the verifier takes on trust.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Type {
    pub class: Option<ClassId>,
    pub exact: bool,
    pub non_null: bool,
}

impl Type {
    pub const NON_NULL: Type = Type { class: None, exact: false, non_null: true };

    pub fn instance_of_exactly(class: ClassId) -> Type {
        Type { class: Some(class), exact: true, non_null: true }
    }

    pub fn exact_class(self) -> Option<ClassId> {
        if self.exact { self.class } else { None }
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: PrimaryMap<Value, Node>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub states: PrimaryMap<StateId, State>,
    pub scopes: Vec<Scope>,
    /// What holds for a reference wherever it is defined.
    pub types: SecondaryMap<Value, Type>,
    /// What the bytecode verifier has shown a reference to be, if it is not null, wherever it is defined.
    pub verified_shapes: FxHashMap<Value, SmallVec<[Shape; 1]>>,
    /// For the integer parameters and results of calls that are known to be bounded.
    pub ranges: FxHashMap<Value, Range>,
    /// For each [`Op::Table`]: the successor that each index selects.
    pub tables: Vec<Vec<u32>>,
    /// For each [`Op::Vector`].
    pub vector_loops: Vec<vector::VectorLoop>,
    pub history: History,
    constants: FxHashMap<Constant, Value>,
}

impl Graph {
    pub fn add_block(&mut self, frequency: f32, cold: bool) -> Block {
        self.blocks.push(BlockData { frequency, cold, ..BlockData::default() })
    }

    pub fn add_parameter(&mut self, block: Block, kind: Kind) -> Value {
        let value = self.nodes.push(Node { block, ..Node::new(Op::Parameter, Some(kind), &[]) });
        self.blocks[block].parameters.push(value);
        value
    }

    /// One that stands for the same variable as `model`.
    pub fn add_parameter_like(&mut self, block: Block, model: Value) -> Value {
        let parameter = self.add_parameter(block, self.kind(model));
        self.copy_type(model, parameter);
        parameter
    }

    pub fn append(&mut self, block: Block, node: Node) -> Value {
        let value = self.nodes.push(Node { block, ..node });
        self.blocks[block].nodes.push(value);
        value
    }

    pub fn jump(&mut self, from: Block, to: Block, args: &[Value]) {
        self.append(from, Node::new(Op::Jump, None, args));
        self.blocks[from].successors = [to].into_iter().collect();
    }

    /// Puts a new block on one way out of a branch, so that other jumps may lead to the old successor too.
    pub fn split_edge(&mut self, block: Block, way: usize) -> Block {
        let successor = self.blocks[block].successors[way];
        let edge = self.add_block(self.blocks[successor].frequency, self.blocks[successor].cold);
        self.jump(edge, successor, &[]);
        self.blocks[block].successors[way] = edge;
        edge
    }

    /// Makes a loop's header go on after the loop, and never to its body.
    pub fn leave_loop_at(&mut self, header: Block, body: Block) {
        self.remove_nodes(&[header], |_, op| op == Op::LoopHeader);
        self.blocks[header].nodes.pop();
        let after = *self.blocks[header].successors.iter().find(|&&it| it != body).expect("the test has two ways");
        self.jump(header, after, &[]);
    }

    pub fn terminator(&self, block: Block) -> Value {
        *self.blocks[block].nodes.last().expect("a finished block ends in a terminator")
    }

    pub fn op(&self, value: Value) -> Op {
        self.nodes[value].op
    }

    pub fn args(&self, value: Value) -> &[Value] {
        &self.nodes[value].args
    }

    pub fn kind(&self, value: Value) -> Kind {
        self.nodes[value].kind.expect("a node that is used has a result")
    }

    pub fn constant(&mut self, constant: Constant) -> Value {
        let kind = match constant {
            Constant::Int(_) => Kind::Int,
            Constant::Long(_) => Kind::Long,
            Constant::Float(_) => Kind::Float,
            Constant::Double(_) => Kind::Double,
            Constant::Null | Constant::Object(_) => Kind::Reference,
        };
        let nodes = &mut self.nodes;
        *self
            .constants
            .entry(constant)
            .or_insert_with(|| nodes.push(Node::new(Op::Constant(constant), Some(kind), &[])))
    }

    pub fn zero(&mut self, kind: Kind) -> Value {
        self.constant(match kind {
            Kind::Int => Constant::Int(0),
            Kind::Long => Constant::Long(0),
            Kind::Float => Constant::Float(0),
            Kind::Double => Constant::Double(0),
            Kind::Reference => Constant::Null,
        })
    }

    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        match self.op(value) {
            Op::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// An int or a long constant.
    pub fn as_integer(&self, value: Value) -> Option<i64> {
        match self.as_constant(value)? {
            Constant::Int(number) => Some(number.into()),
            Constant::Long(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_class(&self, value: Value) -> Option<ClassId> {
        self.as_integer(value).map(|address| ClassId(address as u32))
    }

    pub fn as_object(&self, value: Value) -> Option<ObjectId> {
        match self.as_constant(value)? {
            Constant::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn is_null(&self, value: Value) -> bool {
        self.op(value) == Op::Constant(Constant::Null)
    }

    /// Visits a node's arguments, and then the values that its frames need.
    pub fn for_each_use(&self, value: Value, mut visit: impl FnMut(Value)) {
        for &arg in self.args(value) {
            visit(arg);
        }
        self.for_each_frame_value(value, visit);
    }

    /// Visits what must outlive the node's call, if it makes one: the observed values, and those of its exit.
    pub fn for_each_frame_value(&self, value: Value, mut visit: impl FnMut(Value)) {
        let node = &self.nodes[value];
        for observed in &node.observed {
            visit(observed.value);
        }
        if let Some(exit) = &node.exit {
            self.for_each_exit_value(exit, visit);
        }
    }

    /// For a value that takes the place of another wherever that was defined.
    pub fn copy_type(&mut self, from: Value, to: Value) {
        self.types[to] = self.types[from];
        if let Some(shapes) = self.verified_shapes.get(&from).cloned() {
            self.verified_shapes.insert(to, shapes);
        }
    }

    /// For a value that is always one that the other might have been.
    pub fn copy_range(&mut self, from: Value, to: Value) {
        if let Some(&range) = self.ranges.get(&from) {
            self.ranges.insert(to, range);
        }
    }

    pub fn remove_nodes(&mut self, blocks: &[Block], is_removed: impl Fn(Value, Op) -> bool) {
        for &block in blocks {
            self.blocks[block].nodes.retain(|&value| !is_removed(value, self.nodes[value].op));
        }
    }

    /// Rewrites every use in the graph.
    pub fn substitute(&mut self, substitutions: &Substitutions) {
        if substitutions.is_empty() {
            return;
        }
        let in_nodes = self.nodes.values_mut().flat_map(Node::own_uses_mut);
        for value in in_nodes.chain(self.states.values_mut().flat_map(State::values_mut)) {
            *value = substitutions.resolve(*value);
        }
    }
}

/// Values that a pass has replaced with others.
#[derive(Default)]
pub struct Substitutions {
    replacements: SecondaryMap<Value, Option<Value>>,
}

impl Substitutions {
    pub fn insert(&mut self, old: Value, new: Value) {
        self.replacements[old] = Some(new);
    }

    pub fn is_empty(&self) -> bool {
        self.replacements.is_empty()
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(replacement) = self.replacements[value] {
            value = replacement;
        }
        value
    }
}
