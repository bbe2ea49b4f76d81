//! A field of a loaded class.

use std::fmt;

use vm_classfile::{AccessFlags, BasicType, FieldInfo, Name};
use vm_heap::Object;

use crate::{Class, ClassRef, Meta, size_of_type};

pub type FieldRef = Meta<Field>;

pub struct Field {
    pub holder: ClassRef,
    /// In an instance or, for a static field, in the holder's mirror.
    pub offset: u32,
    /// In the holder's `fields`.
    pub index: u16,
    pub info: FieldInfo,
}

impl Field {
    pub fn name(&self) -> &Name {
        &self.info.name
    }

    #[inline]
    pub fn flags(&self) -> AccessFlags {
        self.info.flags
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.flags().is_static()
    }

    #[inline]
    pub fn basic_type(&self) -> BasicType {
        self.info.basic_type
    }

    #[inline]
    pub fn size(&self) -> usize {
        size_of_type(self.basic_type())
    }

    /// Whether the object has this field. A static field is in its holder's mirror.
    #[inline]
    pub(crate) fn is_in(&self, object: Object) -> bool {
        if self.is_static() {
            self.holder.mirror.object() == Some(object)
        } else {
            Class::of(object).is_subtype_of(&self.holder)
        }
    }

    /// The VM added it, and reflection must not show it.
    pub fn is_injected(&self) -> bool {
        self.name().starts_with("vm.")
    }

    /// It is final, and reflection refuses to change it.
    pub fn is_trusted_final(&self) -> bool {
        self.flags().is_final()
            && (self.is_static() || self.holder.is_hidden || self.holder.file.record_components.is_some())
    }
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.holder, self.name())
    }
}
