//! The instructions on objects: elements, fields, allocation, type checks and monitors.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use vm_classfile::BasicType;
use vm_heap::{Object, Primitive, layout, reference_size};

use super::registers::{Bits, Operand, Registers, Step};
use crate::interpreter::slow;
use crate::memory::bits::load_bits;
use crate::thread::monitor;
use crate::{Class, ClassRef, FieldRef, Meta, exception, flags};

/// A field or an element that an instruction has named and checked. It is of the type that the instruction uses.
#[derive(Clone, Copy)]
pub(super) struct Place {
    object: Object,
    offset: usize,
}

impl Registers<'_> {
    /// Pops an index and an array.
    #[inline(always)]
    fn element(&mut self, size: usize) -> Step<Place> {
        let index = self.pop::<i32>();
        match self.pop_object() {
            Some(object) if (index as u32 as usize) < object.array_length() => {
                Ok(Place { object, offset: layout::ARRAY_BASE + index as u32 as usize * size })
            }
            array => Err(self.throw(|thread| slow::bad_index(thread, array, index))),
        }
    }

    /// Pops an object.
    #[inline(always)]
    fn field(&mut self) -> Step<Place> {
        Ok(Place { object: self.pop_non_null()?, offset: self.word.b() as usize })
    }

    /// Of the object in a local, unless that is null.
    #[inline(always)]
    pub fn field_of_local(&self) -> Option<Place> {
        Some(Place { object: self.object(self.local(self.word.a()))?, offset: self.word.b() as usize })
    }

    #[inline(always)]
    pub fn static_field(&self) -> Place {
        Place { object: self.mirror(self.word.b()), offset: self.word.a() }
    }

    #[inline(always)]
    fn mirror(&self, slot: u32) -> Object {
        // SAFETY: a class has its mirror before an instruction is linked to it.
        unsafe { self.object(self.root(slot)).unwrap_unchecked() }
    }

    /// Pushes the `S` that is stored there, widened to a `T`.
    #[inline(always)]
    pub fn push_from<S: Primitive + Into<T>, T: Operand>(&mut self, place: Place) {
        // SAFETY: the place holds an `S`.
        self.push(unsafe { place.object.load::<S>(place.offset) }.into());
    }

    #[inline(always)]
    pub fn push_reference_from(&mut self, place: Place) {
        // SAFETY: the place holds a reference.
        self.push_object(unsafe { place.object.slot(place.offset) }.get());
    }

    #[inline(always)]
    fn store<S: Primitive>(&self, place: Place, value: S) {
        // SAFETY: the place holds an `S`.
        unsafe { place.object.store(place.offset, value) };
    }

    #[inline(always)]
    fn store_reference(&self, place: Place, value: Option<Object>) {
        // SAFETY: the place holds a reference.
        unsafe { self.thread.store_reference(place.object, place.offset, value) };
    }

    #[inline(always)]
    pub fn load_element<S: Primitive + Into<T>, T: Operand>(&mut self) -> Step {
        let place = self.element(size_of::<S>())?;
        self.push_from::<S, T>(place);
        Ok(())
    }

    #[inline(always)]
    pub fn load_reference_element(&mut self) -> Step {
        let place = self.element(reference_size())?;
        self.push_reference_from(place);
        Ok(())
    }

    #[inline(always)]
    pub fn store_element<T: Operand, S: Primitive>(&mut self, convert: impl FnOnce(T) -> S) -> Step {
        let value = convert(self.pop());
        let place = self.element(size_of::<S>())?;
        self.store(place, value);
        Ok(())
    }

    /// `bastore` serves arrays of booleans too.
    #[inline(always)]
    pub fn store_byte_element(&mut self) -> Step {
        let value = self.pop::<i32>() as u8;
        let place = self.element(1)?;
        let holds_booleans = Class::of(place.object).element_type() == Some(BasicType::Boolean);
        self.store(place, if holds_booleans { value & 1 } else { value });
        Ok(())
    }

    #[inline(always)]
    pub fn store_reference_element(&mut self) -> Step {
        let value = self.pop_object();
        let place = self.element(reference_size())?;
        // SAFETY: an array of references has a component class.
        let component = unsafe { Class::of(place.object).component.unwrap_unchecked() };
        if let Some(value) = value
            && !Class::of(value).is_subtype_of(&component)
        {
            return Err(self.throw(|thread| slow::bad_element(thread, value)));
        }
        self.store_reference(place, value);
        Ok(())
    }

    #[inline(always)]
    pub fn length_of_array(&mut self) -> Step {
        let array = self.pop_non_null()?;
        self.push(array.array_length() as Bits);
        Ok(())
    }

    #[inline(always)]
    pub fn get_field<S: Primitive + Into<T>, T: Operand>(&mut self) -> Step {
        let place = self.field()?;
        self.push_from::<S, T>(place);
        Ok(())
    }

    #[inline(always)]
    pub fn get_reference(&mut self) -> Step {
        let place = self.field()?;
        self.push_reference_from(place);
        Ok(())
    }

    #[inline(always)]
    pub fn put_field<T: Operand, S: Primitive>(&mut self, convert: impl FnOnce(T) -> S) -> Step {
        let value = convert(self.pop());
        let place = self.field()?;
        self.store(place, value);
        Ok(())
    }

    #[inline(always)]
    pub fn put_reference(&mut self) -> Step {
        let value = self.pop_object();
        let place = self.field()?;
        self.store_reference(place, value);
        Ok(())
    }

    #[inline(always)]
    fn linked_field(&self) -> FieldRef {
        // SAFETY: these instructions are linked to a field, which their class keeps loaded.
        unsafe { Meta::at(self.word.b()) }
    }

    /// A static field of any type.
    #[inline(always)]
    pub fn get_any(&mut self) {
        let field = self.linked_field();
        // SAFETY: the field lies in its holder's mirror.
        let bits =
            unsafe { load_bits(self.mirror(field.holder.mirror_slot), field.offset as usize, field.basic_type()) };
        self.push_slots(bits, field.basic_type().kind().slots());
    }

    /// A static or volatile field of any type.
    #[inline(always)]
    pub fn put_any(&mut self) -> Step {
        let field = self.linked_field();
        self.drop_slots(field.basic_type().kind().slots() - 1);
        let bits = self.pop();
        let object = if field.is_static() { self.mirror(field.holder.mirror_slot) } else { self.pop_non_null()? };
        // SAFETY: the object has the field, and the operand was of its kind.
        unsafe { self.thread.store_bits(object, field.offset as usize, field.basic_type(), bits) };
        if field.flags().is_volatile() {
            fence(SeqCst);
        }
        Ok(())
    }

    #[inline(always)]
    fn linked_class(&self) -> ClassRef {
        // SAFETY: these instructions are linked to a class, which their own keeps loaded.
        unsafe { Meta::at(self.word.b()) }
    }

    #[inline(always)]
    pub fn new_instance(&mut self) -> Step {
        let class = self.linked_class();
        match self.thread.mutator.try_allocate(self.word.b(), class.shape.instance_size as usize) {
            Some(object) if !flags::GC_A_LOT.get() => self.push_object(Some(object)),
            // SAFETY: the frame is at a `new` of this class.
            _ => return Err(self.delegate(self.sp, |thread| unsafe { slow::new_instance(thread, class) })),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn new_array(&self) -> Step {
        let class = self.linked_class();
        // SAFETY: the frame is at a `newarray` or `anewarray`.
        Err(self.delegate(self.sp, |thread| unsafe { slow::new_array(thread, class) }))
    }

    #[inline(always)]
    pub fn check_cast(&self) -> Step {
        let wanted = self.linked_class();
        if let Some(class) = self.object(self.peek()).map(Class::of)
            && !class.is_subtype_of(&wanted)
        {
            return Err(self.throw(|thread| exception::failed_cast(thread, &class, &wanted)));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn instance_of(&mut self) {
        let wanted = self.linked_class();
        let is_instance = self.pop_object().is_some_and(|object| Class::of(object).is_subtype_of(&wanted));
        self.push(i32::from(is_instance));
    }

    #[inline(always)]
    pub fn monitor_enter(&mut self) -> Step {
        if !monitor::try_enter(self.thread, self.non_null(self.peek())?) {
            // SAFETY: the frame is at a `monitorenter`.
            return Err(self.delegate(self.sp, |thread| unsafe { slow::monitor_enter(thread) }));
        }
        self.drop_slots(1);
        Ok(())
    }

    #[inline(always)]
    pub fn monitor_exit(&mut self) -> Step {
        if monitor::try_exit(self.thread, self.pop_non_null()?) { Ok(()) } else { Err(self.throw(monitor::not_owner)) }
    }
}
