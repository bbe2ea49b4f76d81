//! The 64-bit form of Java values in interpreter slots and registers.

use vm_classfile::BasicType;
use vm_heap::Object;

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
