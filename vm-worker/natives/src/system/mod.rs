//! Objects, threads, references, signals, libraries and `Unsafe`: the natives that need no reflection.

mod assertions;
pub(crate) mod continuations;
pub(crate) mod foreign;
mod fork;
mod formatting;
mod libraries;
pub(crate) mod objects;
mod process;
pub(crate) mod properties;
pub(crate) mod raw_access;
pub(crate) mod raw_classes;
pub(crate) mod raw_memory;
pub(crate) mod references;
mod sharing;
mod signals;
pub(crate) mod threads;
mod unsupported;

pub use fork::BootedLibrary;
pub use process::prepare_process;
pub use signals::{catch_signals, dispatch_signals};
use vm_runtime::library::class;
use vm_runtime::memory::{allocate, strings};
use vm_runtime::{Handle, JavaResult, Thread};

/// A receiver or class that the function does not look at, and so needs no handle for.
type Unused = usize;

/// For a function that C calls without a `JNIEnv*`. An exception stays pending. `None` on a thread that is not attached.
fn in_vm<R: Send>(body: impl Fn(&Thread) -> R) -> Option<R> {
    Thread::with_current(|thread| {
        let was_foreign = thread.enter_vm();
        let result = thread.scope(|| body(thread));
        if was_foreign {
            thread.leave_vm();
        }
        result
    })
}

pub fn string_array(thread: &Thread, texts: &[impl AsRef<str>]) -> JavaResult<Handle> {
    allocate::array_of(thread, &class::STRING, texts, |text| strings::new(thread, text.as_ref()).map(Some))
}
