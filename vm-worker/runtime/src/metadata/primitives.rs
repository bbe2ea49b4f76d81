//! The classes of the primitive types.

use std::sync::OnceLock;

use vm_classfile::BasicType;

use crate::{Class, ClassRef};

pub(crate) static PRIMITIVES: OnceLock<Vec<ClassRef>> = OnceLock::new();

fn position(basic_type: Option<BasicType>) -> usize {
    basic_type.unwrap_or(BasicType::Reference) as usize
}

impl Class {
    /// `None` stands for `void`.
    pub fn primitive(basic_type: Option<BasicType>) -> ClassRef {
        Class::primitives()[position(basic_type)]
    }

    /// `void` is among them.
    pub fn primitives() -> &'static [ClassRef] {
        PRIMITIVES.get().expect("primitive types are made at start-up")
    }

    pub fn primitive_array(element: BasicType) -> ClassRef {
        Class::primitive(Some(element)).known_array_class().expect("primitive arrays are made at start-up")
    }
}
