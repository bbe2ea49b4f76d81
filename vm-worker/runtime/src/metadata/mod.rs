//! Classes, their members, their loaders and their modules, as data. Nothing here loads, links, allocates in the heap or
//! runs Java code, and nothing knows of threads.

pub(crate) mod body;
pub(crate) mod class;
pub(crate) mod counters;
pub(crate) mod field;
pub(crate) mod loader;
pub(crate) mod method;
pub mod module;
pub mod owner;
pub(crate) mod pool_cache;
pub(crate) mod primitives;
pub(crate) mod version;
pub(crate) mod word;

pub use class::Category;
pub use method::{Behaviour, Intrinsic};
pub use version::{Version, VersionRef};
