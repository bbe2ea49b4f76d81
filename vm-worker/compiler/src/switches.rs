//! What can be turned off, to find the optimization or the intrinsic that a failure needs.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimization {
    /// Of a call that has seen more than two classes.
    PolymorphicInlining,
    JumpThreading,
    ConditionalMoves,
    CounterBounds,
    ValueNumbering,
    LoadElimination,
    StoreElimination,
    FullUnrolling,
    EscapeAnalysis,
    /// Escape analysis through merges.
    AllocationMerges,
    /// Allocating an object only on the paths on which it escapes.
    AllocationSinking,
    /// Escape analysis of what `Integer.valueOf` and `Long.valueOf` return.
    BoxElimination,
    /// An object that does not escape is the same as no other.
    PointerComparison,
    /// Of objects that do not escape, and between two uses of one lock.
    LockElimination,
    NestedLockElimination,
    InvariantCodeMotion,
    /// Making a loop's checks before it.
    LoopPredication,
    RangeCheckElimination,
    FieldCarrying,
    /// Removing a loop, or starting it at its last iteration.
    IterationSkipping,
    Peeling,
    Unswitching,
    Vectorization,
    Unrolling,
    Rotation,
}

/// How often an innermost counted loop of level 4 polls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StripLength {
    /// After as many iterations as take a few milliseconds at worst.
    #[default]
    ByCost,
    Iterations(u32),
    Unlimited,
}

/// By default everything is on.
#[derive(Clone, Debug, Default)]
pub struct Switches {
    pub disabled: Vec<Optimization>,
    /// By HotSpot's names, such as `_arraycopy`.
    pub disabled_intrinsics: Vec<String>,
    pub disables_all_intrinsics: bool,
    pub strip_length: StripLength,
}

impl Switches {
    pub fn allows(&self, optimization: Optimization) -> bool {
        !self.disabled.contains(&optimization)
    }

    pub(crate) fn allows_intrinsic(&self, id: &str) -> bool {
        !self.disables_all_intrinsics && !self.disabled_intrinsics.iter().any(|disabled| disabled == id)
    }
}
