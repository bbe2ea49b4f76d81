//! Runs on a cluster, against real NATS servers that each test starts for itself.

mod bed;
mod faults;
mod fleet;
mod partition;
mod security;
