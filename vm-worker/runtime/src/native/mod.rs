//! The boundary with C: native methods, foreign functions, and the VM's own functions that C calls.
//!
//! A thread in foreign code is safe, so the world can stop without it. The VM's own natives skip that transition.

pub(crate) mod bind;
pub(crate) mod call;
pub mod downcall;
pub(crate) mod math;
mod thunk;
pub mod upcall;

use std::sync::OnceLock;

pub use vm_compiler::foreign::{Signature, Storage};

pub use crate::arch::foreign::{argument_storage, is_float_storage};
pub use bind::{prefixed_native, register, unregister};
pub use thunk::{Argument, Entry, Function, Outcome, thunk};

use crate::{Method, Thread};

/// What the natives crate gives the runtime.
pub struct Natives {
    /// The address of JNI's function table.
    pub jni_functions: usize,
    /// The VM's own implementation of a native method. It is asked before any library, for classes of every loader.
    pub find: fn(&Method) -> Option<Function>,
}

static NATIVES: OnceLock<Natives> = OnceLock::new();

pub(crate) fn install(natives: Natives) {
    assert!(NATIVES.set(natives).is_ok(), "the natives are installed twice");
}

pub(crate) fn natives() -> &'static Natives {
    NATIVES.get().expect("the natives are installed at start-up")
}

impl Thread {
    /// Call before control goes to C code that may block or call back. The thread is safe from here on.
    #[inline]
    pub fn leave_vm(&self) {
        self.in_foreign_code.set(true);
        self.become_safe();
    }

    /// Runs C code that is not a native method's, such as an agent's callback.
    pub fn in_foreign_call<R: Send>(&self, call: impl Fn() -> R) -> R {
        self.scope(|| {
            self.handles.in_call_frame(|| {
                self.leave_vm();
                let result = call();
                self.enter_vm();
                result
            })
        })
    }

    pub fn is_in_foreign_code(&self) -> bool {
        self.in_foreign_code.get()
    }

    /// Undoes [`Thread::leave_vm`], and says whether there was anything to undo.
    #[inline]
    pub fn enter_vm(&self) -> bool {
        let was_foreign = self.in_foreign_code.replace(false);
        if was_foreign {
            self.become_running();
        }
        was_foreign
    }
}
