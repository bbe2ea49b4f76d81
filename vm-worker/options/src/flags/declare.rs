//! The macros that the tables are written in. Types have HotSpot's names.

macro_rules! rust_type {
    (bool) => {
        bool
    };
    (double) => {
        f64
    };
    (ccstr) => {
        String
    };
    (ccstrlist) => {
        String
    };
    ($integer:ident) => {
        i64
    };
}

/// The second argument of `AnyFlag::new`.
macro_rules! typed_default {
    (bool $value:expr) => {
        (Type::Bool, $value as u64, "")
    };
    (double $value:expr) => {
        (Type::Double, f64::to_bits($value), "")
    };
    (ccstr $value:expr) => {
        (Type::Text, 0, $value)
    };
    (ccstrlist $value:expr) => {
        (Type::Lines, 0, $value)
    };
    (int $value:expr) => {
        (Type::Int, i64::cast_unsigned($value), "")
    };
    (uint $value:expr) => {
        (Type::Uint, i64::cast_unsigned($value), "")
    };
    (intx $value:expr) => {
        (Type::Intx, i64::cast_unsigned($value), "")
    };
    (uintx $value:expr) => {
        (Type::Uintx, i64::cast_unsigned($value), "")
    };
    (uint64_t $value:expr) => {
        (Type::Uint64, i64::cast_unsigned($value), "")
    };
    (size_t $value:expr) => {
        (Type::Size, i64::cast_unsigned($value), "")
    };
}

/// Declares a static for each flag, and `TABLE`, which lists them. The doc comment is the flag's help.
macro_rules! implemented {
    ($(
        #[doc = $help:literal]
        $static:ident: $([$category:ident])? $type:ident $name:ident = $default:expr $(, $range:expr)?;
    )*) => {
        use super::{AnyFlag, Category, Flag, Type};

        $(
            #[doc = $help]
            pub static $static: Flag<rust_type!($type)> = Flag::new(
                AnyFlag::new(stringify!($name), typed_default!($type $default))
                    $(.in_category(Category::$category))?
                    $(.within($range))?,
                $help,
            );
        )*

        pub(super) static TABLE: &[&AnyFlag] = &[$($static.erased()),*];
    };
}

/// Declares only `TABLE`, from groups of one category and type.
macro_rules! without_effect {
    ($([$category:ident] $type:ident: $($name:ident = $default:expr),*;)*) => {
        use super::{AnyFlag, Category, Type};

        pub(super) static TABLE: [AnyFlag; [$($(stringify!($name),)*)*].len()] = [$($(
            AnyFlag::new(stringify!($name), typed_default!($type $default)).in_category(Category::$category),
        )*)*];
    };
}
