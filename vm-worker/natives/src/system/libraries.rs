//! What the JDK's C code needs to load libraries and to lock. None of these functions gets a `JNIEnv*`.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use parking_lot::RawMutex;
use parking_lot::lock_api::RawMutex as _;
use vm_runtime::library::error;
use vm_runtime::library::system::library_loading_may_be_quiet;
use vm_runtime::shared_object::SharedObject;

use super::in_vm;

#[unsafe(no_mangle)]
extern "C" fn JVM_IsSupportedJNIVersion(version: i32) -> bool {
    crate::jni::is_supported(version)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_LoadLibrary(path: *const c_char, throws: u8) -> usize {
    // SAFETY: `libjava` passes a C string.
    let path = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes()));
    SharedObject::open(path).map_or_else(
        |cause| {
            in_vm(|thread| {
                if throws != 0 || !library_loading_may_be_quiet() {
                    // `libjava` looks for the pending exception.
                    _ = thread.throw(&error::UNSATISFIED_LINK, format!("{}: {cause}", path.display()));
                }
            });
            0
        },
        |library| library.0,
    )
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_UnloadLibrary(library: *mut c_void) {
    // SAFETY: the handle came from `JVM_LoadLibrary`, and its class loader is gone.
    unsafe { libc::dlclose(library) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_FindLibraryEntry(library: usize, name: *const c_char) -> usize {
    // SAFETY: the caller passes a C string.
    SharedObject(library).symbol(unsafe { CStr::from_ptr(name) }).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_LoadZipLibrary() -> usize {
    SharedObject::of_jdk("zip").map_or(0, |library| library.0)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsStaticallyLinked() -> bool {
    false
}

/// A path needs no conversion on Linux.
#[unsafe(no_mangle)]
extern "C" fn JVM_NativePath(path: *mut c_char) -> *mut c_char {
    path
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorCreate() -> Box<RawMutex> {
    Box::new(RawMutex::INIT)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorDestroy(monitor: Option<Box<RawMutex>>) {
    drop(monitor);
}

/// Zero is success.
#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorEnter(monitor: &RawMutex) -> i32 {
    monitor.lock();
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_RawMonitorExit(monitor: &RawMutex) {
    // SAFETY: C code exits only a monitor that it has entered.
    unsafe { monitor.unlock() }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_PrintWarningAtDynamicAgentLoad() -> bool {
    vm_jvmti::warns_of_late_agents()
}
