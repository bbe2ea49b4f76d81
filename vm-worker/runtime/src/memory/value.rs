//! Java values in Rust code, and their 64-bit form in interpreter slots and registers.

use vm_classfile::{BasicType, Kind};
use vm_heap::Object;

use crate::{Handle, Thread};

/// The accessors panic on a value of another kind.
#[derive(Clone, Copy)]
pub enum Value {
    Void,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Reference(Option<Handle>),
}

macro_rules! conversions {
    ($($source:ty => $variant:ident,)*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Value {
                Value::$variant(value.into())
            }
        }
    )*};
}

conversions! {
    bool => Int,
    i32 => Int,
    i64 => Long,
    f32 => Float,
    f64 => Double,
    Handle => Reference,
    Option<Handle> => Reference,
}

impl Value {
    pub const NULL: Value = Value::Reference(None);

    pub fn int(self) -> i32 {
        let Value::Int(value) = self else { panic!("the value is not an int") };
        value
    }

    pub fn long(self) -> i64 {
        let Value::Long(value) = self else { panic!("the value is not a long") };
        value
    }

    pub fn reference(self) -> Option<Handle> {
        let Value::Reference(value) = self else { panic!("the value is not a reference") };
        value
    }

    pub fn kind(self) -> Option<Kind> {
        Some(match self {
            Value::Void => return None,
            Value::Int(_) => Kind::Int,
            Value::Long(_) => Kind::Long,
            Value::Float(_) => Kind::Float,
            Value::Double(_) => Kind::Double,
            Value::Reference(_) => Kind::Reference,
        })
    }

    /// A reference's bits are good until the next safepoint.
    pub fn bits(self) -> u64 {
        match self {
            Value::Void => 0,
            Value::Int(value) => u64::from(value as u32),
            Value::Long(value) => value as u64,
            Value::Float(value) => u64::from(value.to_bits()),
            Value::Double(value) => value.to_bits(),
            Value::Reference(handle) => Object::bits(handle.map(Handle::object)) as u64,
        }
    }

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

/// # Safety
/// The object has a field or element of this type at `offset`.
#[inline]
pub(crate) unsafe fn load_bits(object: Object, offset: usize, basic_type: BasicType) -> u64 {
    // SAFETY: each arm reads as many bytes as the field's type has.
    unsafe {
        match basic_type {
            BasicType::Boolean | BasicType::Byte => object.load::<i8>(offset) as u64,
            BasicType::Char => u64::from(object.load::<u16>(offset)),
            BasicType::Short => object.load::<i16>(offset) as u64,
            BasicType::Int | BasicType::Float => u64::from(object.load::<u32>(offset)),
            BasicType::Long | BasicType::Double => object.load::<u64>(offset),
            BasicType::Reference => Object::bits(object.slot(offset).get()) as u64,
        }
    }
}

/// Cuts an int down to a smaller type, as a store or a return does (JVMS 6.5, `ireturn`).
#[inline]
pub fn narrow(basic_type: BasicType, bits: u64) -> u64 {
    match basic_type {
        BasicType::Boolean => bits & 1,
        BasicType::Byte => bits as i8 as u64,
        BasicType::Char => u64::from(bits as u16),
        BasicType::Short => bits as i16 as u64,
        _ => bits,
    }
}

/// The size of a field or an array element.
pub fn size_of_type(basic_type: BasicType) -> usize {
    match basic_type {
        BasicType::Boolean | BasicType::Byte => 1,
        BasicType::Char | BasicType::Short => 2,
        BasicType::Int | BasicType::Float => 4,
        BasicType::Long | BasicType::Double => 8,
        BasicType::Reference => vm_heap::reference_size(),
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
