//! Memory as the runtime sees it: metadata, roots and handles, and the allocation and copying of Java objects.

pub mod allocate;
pub mod arrays;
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
pub mod owner;
pub(crate) mod pins;
pub(crate) mod roots;
pub mod sizing;
pub mod strings;
pub(crate) mod value;
