//! The values that an event's or a constant's fields are given, before they are encoded.

use vm_runtime::{ClassRef, Handle, LoaderRef, MethodRef};

/// Values by field name. A field that is left out is zero or null.
pub type Fields<'a> = [(&'a str, Datum<'a>)];

#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Null,
    /// Also a boolean, or a constant's key.
    Integer(i64),
    Real(f64),
    /// Also a constant that is nothing but a name.
    Text(&'a str),
    Class(ClassRef),
    Method(MethodRef),
    Loader(LoaderRef),
    /// A `java.lang.Thread`.
    Thread(Handle),
    Struct(&'a Fields<'a>),
    Array(&'a [Datum<'a>]),
}

macro_rules! conversions {
    ($($($source:ty),* => |$value:ident| $datum:expr;)*) => {$($(
        impl<'a> From<$source> for Datum<'a> {
            fn from($value: $source) -> Self {
                $datum
            }
        }
    )*)*};
}

conversions! {
    bool, u8, u16, i32, u32 => |value| Datum::Integer(value.into());
    i64 => |value| Datum::Integer(value);
    u64, usize => |value| Datum::Integer(value as i64);
    &'a str, &'a String => |value| Datum::Text(value);
    ClassRef => |value| Datum::Class(value);
    MethodRef => |value| Datum::Method(value);
    LoaderRef => |value| Datum::Loader(value);
}

impl<'a, T: Into<Datum<'a>>> From<Option<T>> for Datum<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Datum::Null, T::into)
    }
}
