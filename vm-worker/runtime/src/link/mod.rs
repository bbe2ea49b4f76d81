//! Linking (JVMS 5.4): verification, the resolution of symbolic references, access control and method selection.
//!
//! On a service thread, whatever would load a class, run Java code or throw fails with no exception, and records nothing.

pub(crate) mod access;
pub mod agreement;
pub(crate) mod call;
pub(crate) mod constants;
mod dynamic;
pub mod handles;
pub mod members;
mod nest;
pub(crate) mod pool;
pub(crate) mod sealing;
pub mod select;
pub(crate) mod verify;
