//! The loops over arrays that compiled code hands to the runtime. None reaches a safepoint.
//!
//! # Safety
//! Compiled code passes the addresses of ranges that it has checked. A range that is written overlaps no other, unless
//! its function says so.

pub mod base64;
pub mod digests;
pub mod hashes;
pub mod magnitudes;
pub(crate) mod math;
pub mod sorting;
pub mod text;
