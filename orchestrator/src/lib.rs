//! A runner for JVM stress tests.
//!
//! Data flows one way: [`catalog`] → [`plan`] → [`build`] → [`schedule`] → [`execute`] → [`store`] → [`report`].
//! `docs/orchestrator.md` maps the modules and states their invariants.

pub mod attempt;
pub mod bench;
pub mod build;
pub mod catalog;
pub mod cli;
pub mod cluster;
pub mod error;
pub mod execute;
pub mod files;
pub mod hunt;
pub mod jtreg;
pub mod plan;
pub mod process;
pub mod program;
pub mod reduce;
pub mod report;
pub mod schedule;
pub mod serve;
pub mod sitting;
pub mod slot;
pub mod store;
pub mod units;
pub mod vm;
