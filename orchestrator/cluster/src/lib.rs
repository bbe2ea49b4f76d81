//! Carries a run's jobs, reports and files between hosts, through NATS JetStream.
//!
//! It knows nothing of tests: what is said is the runner's `fleet` module's affair, and only this crate knows the NATS
//! client. Delivery is at least once. Each request is tried until it works, or until it is plain that it will not, and
//! whatever waits says for what.

mod access;
mod bucket;
pub mod bundle;
mod channel;
mod error;
mod failure;
mod link;
mod parcel;
mod queue;
pub mod secrets;
mod stream;
mod subjects;
mod trust;

pub use self::access::Access;
pub use self::channel::Channel;
pub use self::error::{Error, Refusal, Result};
pub use self::failure::{Failure, Kind};
pub use self::link::{Call, Calls, Link};
pub use self::parcel::{Files, Parcel, json_file};
pub use self::queue::{Delivery, LONG_POLL, Queue};
pub use self::stream::RunStream;
pub use self::subjects::{REPORTS, RUN_PREFIX, queue_name};
