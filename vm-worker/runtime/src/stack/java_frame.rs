//! A frame as Java code sees it, whether it is interpreted, compiled or inlined.

use vm_classfile::{Bci, Hints};
use vm_compiler::level::Level;

use crate::MethodRef;
use crate::library::class;

#[derive(Clone, Copy)]
pub struct JavaFrame {
    pub method: MethodRef,
    /// Zero in a native method.
    pub bci: Bci,
    /// That of the code that runs it. A native method counts as interpreted.
    pub level: Level,
    pub is_inlined: bool,
}

impl JavaFrame {
    /// Whether it belongs to the machinery of reflection or of method handles, which a search for a caller skips.
    pub fn is_plumbing(&self) -> bool {
        let holder = self.method.holder;
        (class::REFLECT_METHOD.is(&holder) && self.method.name() == "invoke")
            || class::METHOD_ACCESSOR.is_supertype_of(&holder)
            || self.method.has_hint(Hints::LAMBDA_FORM_COMPILED)
    }
}
