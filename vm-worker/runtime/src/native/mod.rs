//! The boundary with C: native methods, foreign functions, and the VM's own functions that C calls.
//!
//! A thread in foreign code is safe, so the world can stop without it. The VM's own natives skip that transition.

pub(crate) mod bind;
pub(crate) mod call;
pub mod downcall;
mod thunk;
mod transition;
pub mod upcall;

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

pub use bind::{prefixed_native, register, unregister};
pub use thunk::{Argument, Entry, Outcome, thunk};
pub use vm_compiler::foreign::{Signature, Storage};

use crate::Method;
pub use crate::arch::foreign::{argument_storage, is_float_storage};
use crate::thread::JNI_FUNCTIONS;

/// What the natives crate gives the runtime.
pub struct Natives {
    /// The address of JNI's function table.
    pub jni_functions: usize,
    /// The VM's own implementation of a native method. It is asked before any library, for classes of every loader.
    pub find: fn(&Method) -> Option<Function>,
}

static NATIVES: OnceLock<Natives> = OnceLock::new();

pub(crate) fn install(natives: Natives) {
    JNI_FUNCTIONS.store(natives.jni_functions, Relaxed);
    assert!(NATIVES.set(natives).is_ok(), "the natives are installed twice");
}

pub(crate) fn natives() -> &'static Natives {
    NATIVES.get().expect("the natives are installed at start-up")
}

/// The address of a C function.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Function(pub *const ());

// SAFETY: code is immutable.
unsafe impl Sync for Function {}
// SAFETY: code is immutable.
unsafe impl Send for Function {}
