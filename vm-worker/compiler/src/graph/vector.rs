//! A loop that makes a vector's worth of iterations at a time. It is one node, and has no exit and no safepoint.

use smallvec::SmallVec;
use vm_classfile::BasicType;

use super::Op;

/// Its node takes a number of iterations that fills whole vectors, and then the arguments that its steps name. Its
/// result, if it has one, is the reduction's.
#[derive(Clone, Default)]
pub struct VectorLoop {
    /// The iterations in a vector.
    pub lanes: u32,
    pub steps: Vec<Step>,
    pub reduction: Option<Reduction>,
}

/// A value for each lane, or a store.
#[derive(Clone)]
pub struct Step {
    /// The scalar's own type. Only an int may have a narrower one, `Byte` or `Short`, which holds its low bits.
    /// A comparison has its operands', and sets all bits of a lane in which it holds.
    pub lane: BasicType,
    pub action: Action,
}

#[derive(Clone)]
pub enum Action {
    /// These bits, in every lane.
    Constant(i64),
    /// This argument of the node, in every lane.
    Splat(usize),
    /// It starts at this argument, and goes up by one in each iteration.
    Counter(usize),
    Load(Elements),
    Store(Elements, usize),
    /// Of other steps.
    Compute(Op, SmallVec<[usize; 3]>),
}

/// One for each iteration, side by side.
#[derive(Clone, Copy)]
pub struct Elements {
    /// The argument that is their object, or null. The next is the offset of the first one.
    pub base: usize,
    pub element: BasicType,
}

/// Combines an argument with some steps' values in every iteration, by an operation whose order does not matter.
#[derive(Clone)]
pub struct Reduction {
    pub op: Op,
    pub initial: usize,
    pub steps: Vec<usize>,
}

/// The bytes of a lane or of an element.
pub fn size_of(basic_type: BasicType) -> u32 {
    match basic_type {
        BasicType::Boolean | BasicType::Byte => 1,
        BasicType::Char | BasicType::Short => 2,
        BasicType::Int | BasicType::Float => 4,
        BasicType::Long | BasicType::Double => 8,
        BasicType::Reference => unreachable!("no vector holds references"),
    }
}
