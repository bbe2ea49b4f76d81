//! Benchmarks, by JMH's method: what a catalog asks for, and what the forks' scores add up to.
//!
//! A benchmark is a test whose one step runs once for each fork. The journal holds only the iterations' scores; every
//! statistic and verdict is derived from them, so a resumed or merged run is judged like any other.

mod definition;
mod error;
mod overrides;
pub mod statistics;

pub use self::definition::*;
pub use self::error::BenchError;
pub use self::overrides::Overrides;
