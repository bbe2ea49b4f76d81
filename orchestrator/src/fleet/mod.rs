//! Spreads a run over many hosts, through the queues of [`stressctl_cluster`].
//!
//! The submitter plans, builds and keeps the journal, as in a local run. Agents pull its jobs from the server, run them
//! in slots, and publish reports. Delivery is at least once in both directions; the submitter records the first report
//! of each attempt and drops the rest. `docs/cluster.md` describes the protocol.

pub mod agent;
mod builds;
mod error;
mod offer;
mod relocate;
mod submit;
mod wire;

pub use self::offer::Offer;
pub use self::submit::{Fleet, Submission, defer_to_agents};
pub use self::wire::{Member, VERSION};
