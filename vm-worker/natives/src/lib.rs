//! The VM's native entry points: JNI, the `JVM_*` functions that the JDK's libraries import, and native methods of
//! the library that the VM implements itself.
//!
//! Each is a plain Rust function behind a thunk of `vm_runtime::native`, and is declared once: in an `export!` for a
//! C symbol, or in a `native_methods!` for a Java method.

mod arch;
mod declare;
mod diagnostics;
mod invoke;
mod jni;
mod loading;
mod management;
mod recorder;
mod reflect;
mod stack;
mod system;
mod table;
mod whitebox;

pub use recorder::start_recordings;
pub use system::{BootedLibrary, prepare_process, start_signal_dispatcher, string_array};
use vm_runtime::native::Natives;

/// OpenJDK's test library expects it to end in ` Server VM`.
const VM_NAME: &str = "vm-worker 64-Bit Server VM";

pub fn natives() -> Natives {
    Natives { jni_functions: jni::function_table(), find: table::find }
}
