//! The Java Native Interface: the functions behind a `JNIEnv*` and a `JavaVM*`.
//!
//! A reference is the address of a handle or a root, and a method or field ID is the address of its metadata. As in
//! HotSpot, C code is trusted to keep JNI's rules, unless `-Xcheck:jni` is given.

mod arrays;
mod buffers;
mod calls;
mod checks;
mod classes;
mod exceptions;
mod fields;
pub(crate) mod invocation;
mod loans;
mod locks;
mod references;
mod strings;
mod table;
mod types;
mod versions;

pub(crate) use types::CText;
pub(crate) use versions::is_supported;
use vm_runtime::flags;

pub(crate) fn function_table() -> usize {
    if flags::CHECK_JNI_CALLS.get() { checks::function_table() } else { table::TABLE.as_ptr() as usize }
}

/// Lends JVMTI the `JavaVM` and the function table.
pub(crate) fn install_agents() {
    let system_properties = || crate::system::properties::all().collect();
    vm_jvmti::install(vm_jvmti::Host {
        java_vm: invocation::java_vm(),
        jni_functions: &*table::TABLE,
        system_properties,
    });
}
