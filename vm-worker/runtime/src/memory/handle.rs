//! Handles: how Rust and C code hold an object across a safepoint.
//!
//! A handle points at a slot that the collector updates, and lasts until the scope or the native call that made it ends.
//! It cannot be returned from its scope, since it is not `Send`:
//!
//! ```compile_fail,E0277
//! # use vm_runtime::{Class, Thread};
//! fn stale(thread: &Thread, class: &Class) -> usize {
//!     thread.scope(|| class.java_class(thread)).length()
//! }
//! ```
//!
//! Nor can it be stored in a variable outside, since a scope's closure only reads what it captures:
//!
//! ```compile_fail,E0596
//! # use vm_runtime::{Class, Handle, Thread};
//! fn stale(thread: &Thread, class: &Class) -> Vec<Handle> {
//!     let mut kept = Vec::new();
//!     thread.scope(|| kept.push(class.java_class(thread)));
//!     kept
//! }
//! ```
//!
//! What a scope changes is passed to it, and has no room for a handle:
//!
//! ```
//! # use vm_runtime::{Class, Root, Thread};
//! fn keep(thread: &Thread, class: &Class, kept: &mut Vec<Root>) {
//!     thread.scope_with(kept, |kept| kept.push(Root::new(class.java_class(thread))));
//! }
//! ```
//!
//! ```compile_fail,E0277
//! # use vm_runtime::{Class, Handle, Thread};
//! fn stale(thread: &Thread, class: &Class, kept: &mut Vec<Handle>) {
//!     thread.scope_with(kept, |kept| kept.push(class.java_class(thread)));
//! }
//! ```
//!
//! That leaves a `Cell` or a `RefCell`, so no handle is ever put in one.

use std::ptr::NonNull;

use vm_classfile::BasicType;
use vm_heap::{Object, Primitive, Slot, layout, reference_size};

use crate::{Class, ClassRef, Field, Thread, Value};

impl Thread {
    #[inline]
    pub fn handle(&self, object: Object) -> Handle {
        Handle(self.handles.push(object))
    }

    /// Runs `body`, then frees the handles that it made.
    #[inline]
    pub fn scope<R: Send>(&self, body: impl Fn() -> R) -> R {
        self.scope_with((), |()| body())
    }

    /// A scope that takes or changes `state`.
    #[inline]
    pub fn scope_with<S: Send, R: Send>(&self, state: S, body: impl Fn(S) -> R) -> R {
        // SAFETY: the state and the result are `Send`, so they hold no handle, and `body` writes to nothing else.
        unsafe { self.unchecked_scope(|| body(state)) }
    }

    /// For a body that is itself a caller's closure, or works through raw pointers.
    ///
    /// # Safety
    /// `body` stores none of the handles that it makes where they outlive it.
    #[inline]
    pub unsafe fn unchecked_scope<R: Send>(&self, body: impl FnOnce() -> R) -> R {
        let mark = self.handle_mark();
        let result = body();
        // SAFETY: the result is `Send`, so it holds no handle, and the caller has kept none elsewhere.
        unsafe { self.release_handles(mark) };
        result
    }

    /// Turns any JNI reference into a new handle: `None` for null and for a cleared weak reference.
    ///
    /// # Safety
    /// `reference` is zero or a live local, global or weak reference.
    #[inline]
    pub unsafe fn resolve_reference(&self, reference: usize) -> Option<Handle> {
        // SAFETY: every kind of reference is a slot's address.
        let object = (reference != 0).then(|| unsafe { Slot::root(reference as _) }.get())??;
        Some(self.handle(object))
    }
}

/// An object that is not null. `Option<Handle>` has the representation of a `jobject`.
///
/// The accessors panic if the object lacks the field or element: that is a VM bug.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(NonNull<Object>);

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
    fn offset_of(self, field: &Field, size: usize, is_reference: bool) -> usize {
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

    pub fn length(self) -> usize {
        assert!(self.class().is_array(), "a {} is not an array", self.class());
        self.object().array_length()
    }

    fn element_offset(self, index: usize) -> (usize, BasicType) {
        assert!(index < self.length(), "element {index} is outside the array");
        let class = self.class();
        (layout::ARRAY_BASE + (index << class.shape.element_shift), class.element_type().expect("it is an array"))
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

    /// A primitive array's elements. Both users copy them at once. [`Oop`](super::oop::Oop) lends them for longer.
    fn elements<T: Primitive>(self) -> *mut [T] {
        super::oop::assert_holds::<T>(&self.class());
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
}
