//! Memory as the runtime sees it: the metaspace, roots and handles, and the allocation and copying of Java objects.

mod access;
pub mod allocate;
pub mod arrays;
pub(crate) mod bits;
pub mod boxing;
pub mod collection;
mod control_group;
mod free_ranges;
pub(crate) mod handle;
pub(crate) mod handle_stack;
pub(crate) mod interned;
pub mod mapping;
pub mod metaspace;
pub mod oop;
pub(crate) mod pins;
pub(crate) mod roots;
mod scope;
pub mod sizing;
pub mod strings;
pub(crate) mod value;
