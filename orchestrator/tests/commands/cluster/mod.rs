//! Runs on a cluster, against real NATS servers that each test starts for itself.

mod bed;
mod builds;
mod bundles;
mod faults;
mod fleet;
mod limits;
mod partition;
mod security;
