//! Java values in Rust code.

use vm_classfile::Kind;
use vm_heap::Object;

use crate::Handle;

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
}
