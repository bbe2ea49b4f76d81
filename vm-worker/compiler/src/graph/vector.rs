//! A loop that works on a vector of array elements at a time. It is one node, and has no exit and no safepoint.

use super::Op;

/// The size of a vector. Cranelift has no wider ones.
pub const VECTOR_BYTES: u32 = 16;

/// Its node takes the counter's first value, a number of iterations that fills whole vectors, and the steps' arguments.
/// Its result, if it has one, is the reduction's.
#[derive(Clone, Default)]
pub struct VectorLoop {
    /// The logarithm of the size of every lane, and of every element that it touches.
    pub lane_shift: u32,
    pub steps: Vec<Step>,
    pub reduction: Option<Reduction>,
}

/// A vector has the type of the scalar that it stands for. An int's narrower lane holds its low bits.
#[derive(Clone, Copy)]
pub enum Step {
    /// This argument of the node, in every lane.
    Splat(usize),
    Counter,
    /// From the array in this argument. The next one is the index in the first iteration.
    Load {
        array: usize,
        is_float: bool,
    },
    Store {
        array: usize,
        step: usize,
    },
    /// Of two steps, or of the first alone.
    Compute(Op, [usize; 2]),
    /// A step, by the distance in an argument.
    Shift(Op, usize, usize),
}

/// Combines an argument with a step's value in every iteration, by an operation whose order does not matter.
#[derive(Clone, Copy)]
pub struct Reduction {
    pub op: Op,
    pub initial: usize,
    pub step: usize,
}
