//! The names on the server. They never change, so that programs of different versions can refuse each other by name.

use async_nats::HeaderMap;
use serde::de::DeserializeOwned;

/// Of a run's stream and bucket.
pub const RUN_PREFIX: &str = "stressctl-";
/// The consumer of a run's reports.
pub const REPORTS: &str = "reports";
/// The object that says what a run asks of the agents.
pub const MANIFEST: &str = "manifest";

/// A run has come or gone.
pub const RUNS_CHANGED: &str = "stressctl.runs-changed";
/// Each agent replies with what it is.
pub const ROLL_CALL: &str = "stressctl.roll-call";

pub const JOB_HEADER: &str = "Stressctl-Job";
pub const OBJECT_HEADER: &str = "Stressctl-Object";

/// The subject of a queue's jobs, or of [`REPORTS`].
pub fn stored(run: &str, consumer: &str) -> String {
    format!("{run}.stored.{consumer}")
}

pub fn notices(run: &str) -> String {
    format!("{run}.notice")
}

/// Of its consumer.
pub fn queue_name(number: usize) -> String {
    format!("queue-{number}")
}

pub fn job_id<Id: DeserializeOwned>(headers: &HeaderMap) -> Option<Id> {
    serde_json::from_str(headers.get(JOB_HEADER)?.as_str()).ok()
}
