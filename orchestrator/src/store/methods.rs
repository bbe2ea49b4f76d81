//! The result of each test method of TestNG or JUnit. The journal stores it.

use serde::{Deserialize, Serialize};

use super::Status;

/// All the invocations of one method in one attempt. A parameterized method may have many thousands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodResult {
    pub class: String,
    /// `<class>` if the class as a whole failed or was skipped.
    pub name: String,
    /// That of its first failure, if it has one. It is skipped only if no invocation ran to its end.
    pub status: Status,
    pub invocations: u64,
    pub failures: u64,
    pub duration_ms: f64,
    pub reason: Option<String>,
}
