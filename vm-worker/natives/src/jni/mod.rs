//! The Java Native Interface: the functions behind a `JNIEnv*` and a `JavaVM*`.
//!
//! A reference is the address of a handle or a root, and a method or field ID is the address of its metadata. As in
//! HotSpot, C code is trusted to keep JNI's rules.

mod arrays;
mod buffers;
mod calls;
mod classes;
mod exceptions;
mod fields;
mod invocation;
mod locks;
mod references;
mod strings;
mod table;
mod types;

pub(crate) use table::function_table;
pub(crate) use types::CText;

const OK: i32 = 0;
const FAILED: i32 = -1;
/// `JNI_VERSION_10`.
const VERSION: i32 = 0x000a_0000;
pub(crate) const VERSIONS: [i32; 7] = [0x1_0001, 0x1_0002, 0x1_0004, 0x1_0006, 0x1_0008, 0x9_0000, VERSION];
