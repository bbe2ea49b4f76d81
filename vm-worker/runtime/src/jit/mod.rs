//! The runtime's side of compiled code: what it may ask, call and assume, and how it is left.

mod abi;
pub(crate) mod calls;
mod deopt;
pub mod dependencies;
pub(crate) mod facts;
pub(crate) mod hierarchy;
pub(crate) mod product;
pub mod scopes;
pub mod sweep;
