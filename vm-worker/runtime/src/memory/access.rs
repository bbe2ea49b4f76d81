//! Reads and writes references. A read makes a handle and a write passes the barrier, so both take the thread. Nothing
//! here reaches a safepoint.

use vm_classfile::{BasicType, Kind};
use vm_heap::{Object, reference_size};

use crate::memory::bits::load_bits;
use crate::{Class, Field, Handle, RootSlot, Thread, Value};

impl Handle {
    pub fn get_reference(self, thread: &Thread, field: &Field) -> Option<Handle> {
        // SAFETY: `offset_of` checks the field.
        let slot = unsafe { self.object().slot(self.offset_of(field, reference_size(), true)) };
        slot.get().map(|object| thread.handle(object))
    }

    pub fn set_reference(self, thread: &Thread, field: &Field, value: impl Into<Option<Handle>>) {
        let offset = self.offset_of(field, reference_size(), true);
        // SAFETY: `offset_of` checks the field.
        unsafe { thread.store_reference(self.object(), offset, value.into().map(Handle::object)) }
    }

    /// Reads a field of any type.
    pub fn get_value(self, thread: &Thread, field: &Field) -> Value {
        let offset = self.offset_of(field, field.size(), field.basic_type() == BasicType::Reference);
        // SAFETY: `offset_of` checks the field.
        unsafe { Value::load(thread, self.object(), offset, field.basic_type()) }
    }

    pub fn set_value(self, thread: &Thread, field: &Field, value: Value) {
        let offset = self.offset_of(field, field.size(), field.basic_type() == BasicType::Reference);
        // SAFETY: `offset_of` checks the field.
        unsafe { value.store(thread, self.object(), offset, field.basic_type()) }
    }

    /// Reads an element of any type.
    pub fn element(self, thread: &Thread, index: usize) -> Value {
        let (offset, basic_type) = self.element_offset(index);
        // SAFETY: `element_offset` checks the index, and gives the type.
        unsafe { Value::load(thread, self.object(), offset, basic_type) }
    }

    /// Makes no array store check.
    pub fn set_element(self, thread: &Thread, index: usize, value: impl Into<Value>) {
        let (offset, basic_type) = self.element_offset(index);
        // SAFETY: `element_offset` checks the index, and gives the type.
        unsafe { value.into().store(thread, self.object(), offset, basic_type) }
    }

    /// The elements of an array of references. Each takes a handle, so the array must not be as long as a program likes.
    pub fn references(self, thread: &Thread) -> Vec<Option<Handle>> {
        (0..self.length()).map(|index| self.element(thread, index).reference()).collect()
    }
}

impl Value {
    /// # Safety
    /// If the kind is `Reference`, the bits are null or a live object's address.
    pub unsafe fn from_bits(thread: &Thread, kind: Option<Kind>, bits: u64) -> Value {
        match kind {
            None => Value::Void,
            Some(Kind::Int) => Value::Int(bits as i32),
            Some(Kind::Long) => Value::Long(bits as i64),
            Some(Kind::Float) => Value::Float(f32::from_bits(bits as u32)),
            Some(Kind::Double) => Value::Double(f64::from_bits(bits)),
            // SAFETY: bits of the kind `Reference` are null or an object's address, and the handle is made at once.
            Some(Kind::Reference) => unsafe { Object::from_bits(bits as usize) }.map(|o| thread.handle(o)).into(),
        }
    }

    /// # Safety
    /// The object has a field or element of this type at `offset`.
    pub unsafe fn load(thread: &Thread, object: Object, offset: usize, basic_type: BasicType) -> Value {
        // SAFETY: the object has such a field, so a reference that is read there is null or an object.
        unsafe { Value::from_bits(thread, Some(basic_type.kind()), load_bits(object, offset, basic_type)) }
    }

    /// # Safety
    /// The object has a field or element of this type at `offset`.
    pub unsafe fn store(self, thread: &Thread, object: Object, offset: usize, basic_type: BasicType) {
        assert!(self.kind() == Some(basic_type.kind()), "the value is not a {}", basic_type.java_name());
        // SAFETY: the object has such a field, and the assertion has checked the value's kind.
        unsafe { thread.store_bits(object, offset, basic_type, self.bits()) }
    }
}

impl Thread {
    /// # Safety
    /// The object has a reference field or element at `offset`.
    #[inline]
    pub unsafe fn store_reference(&self, object: Object, offset: usize, value: Option<Object>) {
        // SAFETY: the field is a reference's, so it is a slot of the heap's width.
        unsafe { object.slot(offset) }.set(value);
        self.mutator.write_barrier(object, offset);
    }

    /// # Safety
    /// The object has a field or element of this type at `offset`, and the bits are a value of its kind.
    #[inline]
    pub(crate) unsafe fn store_bits(&self, object: Object, offset: usize, basic_type: BasicType, bits: u64) {
        // SAFETY: each arm writes as many bytes as the field's type has, and a reference through the barrier.
        unsafe {
            match basic_type {
                BasicType::Boolean => object.store(offset, bits as u8 & 1),
                BasicType::Byte => object.store(offset, bits as u8),
                BasicType::Char | BasicType::Short => object.store(offset, bits as u16),
                BasicType::Int | BasicType::Float => object.store(offset, bits as u32),
                BasicType::Long | BasicType::Double => object.store(offset, bits),
                BasicType::Reference => self.store_reference(object, offset, Object::from_bits(bits as usize)),
            }
        }
    }
}

impl<const IS_WEAK: bool> RootSlot<IS_WEAK> {
    pub fn new(handle: Handle) -> Self {
        Self::of(handle.object())
    }

    pub fn get(&self, thread: &Thread) -> Option<Handle> {
        self.object().map(|object| thread.handle(object))
    }
}

impl Class {
    /// The `java.lang.Class`.
    pub fn java_class(&self, thread: &Thread) -> Handle {
        self.mirror.get(thread).expect("a class has a mirror")
    }
}
