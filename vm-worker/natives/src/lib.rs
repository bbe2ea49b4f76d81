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

pub use declare::NativeClass;
pub use diagnostics::{run_commands, thread_dump};
pub use recorder::{start_recordings, update_recorder_log_levels};
pub use system::properties::all as system_properties;
pub use system::{BootedLibrary, catch_signals, dispatch_signals, prepare_process, string_array};
pub use table::{find, find_in_library};
use vm_runtime::native::Natives;
pub use whitebox::directives::parse as parse_directives;

pub fn natives() -> Natives {
    Natives { jni_functions: jni::function_table(), find: table::find }
}
