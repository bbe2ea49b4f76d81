//! What the natives know about version 17 of the class library.

pub(crate) mod fork;
pub(crate) mod jni;
pub mod launcher;
pub(crate) mod management;
pub(crate) mod recorder;
pub(crate) mod reflection;
pub(crate) mod system;
