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
pub(crate) mod invocation;
mod locks;
mod references;
mod strings;
mod table;
mod types;

pub(crate) use table::function_table;
pub(crate) use types::CText;

const OK: i32 = 0;
const FAILED: i32 = -1;
/// Each version of JNI, with the release of Java that brought it.
const VERSIONS: [(i32, u16); 11] = [
    (0x1_0001, 1),
    (0x1_0002, 2),
    (0x1_0004, 4),
    (0x1_0006, 6),
    (0x1_0008, 8),
    (0x9_0000, 9),
    (0xa_0000, 10),
    (0x13_0000, 19),
    (0x14_0000, 20),
    (0x15_0000, 21),
    (0x18_0000, 24),
];

/// Those of the library's release, oldest first.
fn versions() -> impl Iterator<Item = i32> {
    let release = vm_runtime::process::jdk().release();
    VERSIONS.into_iter().filter(move |&(_, since)| since <= release).map(|(version, _)| version)
}

pub(crate) fn is_supported(version: i32) -> bool {
    versions().any(|supported| supported == version)
}

/// Lends JVMTI the `JavaVM` and the function table.
pub(crate) fn install_agents() {
    let system_properties = || crate::system_properties().collect();
    vm_jvmti::install(vm_jvmti::Host {
        java_vm: invocation::java_vm(),
        jni_functions: &*table::TABLE,
        system_properties,
    });
}
