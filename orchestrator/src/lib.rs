//! A runner for JVM stress tests.
//!
//! Data flows one way: catalog → plan → build → schedule → execute → store → report.
//! `docs/orchestrator.md` maps the modules and states their invariants. Those that are public are so for this
//! package's tests and benchmarks, and promise nothing.

mod annotated;
mod attempt;
mod bench;
mod build;
pub mod catalog;
pub mod cli;
pub mod error;
mod execute;
mod files;
pub mod fleet;
mod hunt;
mod jtreg;
mod litmus;
pub mod plan;
pub mod process;
mod reduce;
pub mod report;
pub mod schedule;
mod secrets;
mod serve;
pub mod sitting;
mod slot;
pub mod store;
mod units;
pub mod vm;
