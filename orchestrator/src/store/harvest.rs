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
