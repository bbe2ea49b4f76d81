//! What class loaders and the module system ask the VM.

mod classes;
pub(crate) mod modules;
