//! What is recorded of a hunt's rounds.

use super::Attempt;
use crate::catalog::hunt::Origin;

/// What a round did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Harvest {
    pub programs: usize,
    /// Those whose entry methods the VM reported compiling at level 4.
    pub at_level4: usize,
    /// Those that gave different results in the reference itself.
    pub unstable: usize,
    /// Suspects that were still being run again when the hunt stopped.
    pub unjudged: usize,
    /// Beside `programs`: those that steering added, and those of the corpus.
    pub variants: usize,
    pub mutants: usize,
    /// The findings that `--known` names, which are not kept.
    pub known: usize,
    /// The pairs of things that the compiler had not yet done in one compilation.
    pub novelties: usize,
    /// The names of the configurations that ran.
    pub configurations: Vec<String>,
    /// On their way to the journal, where they are tests.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub origin: Origin,
    /// The batch's, then the reruns. Their paths are inside the round's lab.
    pub attempts: Vec<Attempt>,
}
