//! A handle: a pointer to a slot that the collector updates. [`scope`](super::scope) says how long it lasts.

use std::ptr::NonNull;

use vm_classfile::BasicType;
use vm_heap::{Object, Primitive, Scan, layout};

use crate::{Class, ClassRef, Field};

/// An object that is not null. `Option<Handle>` has the representation of a `jobject`.
///
/// The accessors panic if the object lacks the field or element: that is a VM bug.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(pub(super) NonNull<Object>);

impl PartialEq for Handle {
    fn eq(&self, other: &Handle) -> bool {
        self.object() == other.object()
    }
}

impl Handle {
    /// The object's present address.
    #[inline]
    pub fn object(self) -> Object {
        // SAFETY: a live handle's slot holds an object.
        unsafe { self.0.read() }
    }

    /// The handle as a JNI local reference.
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline]
    pub fn class(self) -> ClassRef {
        Class::of(self.object())
    }

    pub fn is_instance_of(self, class: &Class) -> bool {
        self.class().is_subtype_of(class)
    }

    /// For a static field, the handle is the holder's mirror.
    #[inline]
    pub(super) fn offset_of(self, field: &Field, size: usize, is_reference: bool) -> usize {
        let has_field = field.is_in(self.object());
        let has_type = field.size() == size && is_reference == (field.basic_type() == BasicType::Reference);
        assert!(has_field && has_type, "{field} does not fit this access to a {}", self.class());
        field.offset as usize
    }

    pub fn get<T: Primitive>(self, field: &Field) -> T {
        // SAFETY: `offset_of` checks the field.
        unsafe { self.object().load(self.offset_of(field, size_of::<T>(), false)) }
    }

    pub fn set<T: Primitive>(self, field: &Field, value: T) {
        // SAFETY: `offset_of` checks the field.
        unsafe { self.object().store(self.offset_of(field, size_of::<T>(), false), value) }
    }

    pub fn length(self) -> usize {
        assert!(self.class().is_array(), "a {} is not an array", self.class());
        self.object().array_length()
    }

    pub(super) fn element_offset(self, index: usize) -> (usize, BasicType) {
        assert!(index < self.length(), "element {index} is outside the array");
        let class = self.class();
        (layout::ARRAY_BASE + (index << class.shape.element_shift), class.element_type().expect("it is an array"))
    }

    /// A primitive array's elements. Both users copy them at once. [`Oop`](super::oop::Oop) lends them for longer.
    fn elements<T: Primitive>(self) -> *mut [T] {
        assert_holds::<T>(&self.class());
        std::ptr::slice_from_raw_parts_mut((self.object().address() + layout::ARRAY_BASE) as *mut T, self.length())
    }

    pub fn to_vec<T: Primitive>(self) -> Vec<T> {
        // SAFETY: `elements` has checked the type, and without a `Thread` this function reaches no safepoint.
        unsafe { &*self.elements::<T>() }.to_vec()
    }

    pub fn write_elements<T: Primitive>(self, start: usize, values: &[T]) {
        // SAFETY: `elements` has checked the type, and without a `Thread` this function reaches no safepoint.
        let elements = unsafe { &mut *self.elements::<T>() };
        elements[start..start + values.len()].copy_from_slice(values);
    }

    /// The class that this `java.lang.Class` stands for.
    pub fn mirrored_class(self) -> ClassRef {
        Class::mirrored_by(self.object()).unwrap_or_else(|| panic!("a {} is not a Class", self.class()))
    }
}

pub(super) fn assert_holds<T: Primitive>(array_class: &Class) {
    let fits = array_class.shape.scan == Scan::PrimitiveArray && 1 << array_class.shape.element_shift == size_of::<T>();
    assert!(fits, "a {array_class} does not hold elements of {} bytes", size_of::<T>());
}
