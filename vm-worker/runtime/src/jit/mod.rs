//! The runtime's side of compiled code: where it lives, what it may ask and call, and how it is left.

mod abi;
pub mod cache;
pub(crate) mod calls;
pub mod code;
pub(crate) mod deopt;
pub(crate) mod dependencies;
pub(crate) mod facts;
mod free_list;
mod kernels;
pub(crate) mod sampling;
pub mod scopes;
mod segments;
pub(crate) mod word;
