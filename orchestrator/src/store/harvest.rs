//! What is recorded of a hunt's rounds.

use serde::{Deserialize, Serialize};

use super::Attempt;
use crate::catalog::hunt::Origin;

/// What a round did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Harvest {
    pub programs: usize,
    /// Those whose entry methods the VM reported compiling at level 4.
    pub at_level4: usize,
    /// Those that gave different results in the reference itself.
    pub unstable: usize,
    /// The names of the configurations that ran.
    pub configurations: Vec<String>,
    /// On their way to the journal, where they are tests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub origin: Origin,
    /// The batch's, then the reruns. Their paths are inside the round's lab.
    pub attempts: Vec<Attempt>,
}
