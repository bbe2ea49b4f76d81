//! Spreads a run over many hosts, through NATS JetStream.
//!
//! The submitter plans, builds and keeps the journal, as in a local run. Agents pull its jobs from the server, run them
//! in slots, and publish reports. Delivery is at least once in both directions; the submitter records the first report
//! of each attempt and drops the rest. `docs/cluster.md` describes the protocol.

mod access;
pub mod agent;
mod bucket;
mod builds;
mod bundle;
mod channel;
mod failure;
mod link;
mod offer;
mod relocate;
pub mod secrets;
mod submit;
mod trust;
mod wire;

pub use self::access::Access;
pub use self::link::Link;
pub use self::offer::Offer;
pub use self::submit::{Fleet, Submission, defer_to_agents};
pub use self::wire::{Member, VERSION};
