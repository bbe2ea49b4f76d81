//! Makes classes, links and initializes them, and gives them new versions. Their data is in [`metadata`](crate::metadata).

mod array;
pub(crate) mod build;
pub(crate) mod describe;
pub(crate) mod initialize;
mod layout;
pub(crate) mod mirror;
pub mod redefine;
mod vtable;

pub(crate) use array::create_primitives;
