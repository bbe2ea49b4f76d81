//! How the library's names are declared.
//!
//! An entry may end in `in 21..` or `in ..=17`: the releases that have it. Only [`check`](super::check) reads that.

use std::ops::{Bound, RangeBounds};

#[doc(hidden)]
pub use linkme;

use super::{KnownClass, KnownField, KnownMethod};

#[doc(hidden)]
pub enum Known {
    Class(&'static KnownClass),
    Field(&'static KnownField),
    Method(&'static KnownMethod),
}

#[doc(hidden)]
pub struct Entry {
    pub known: Known,
    pub releases: fn() -> (Bound<u16>, Bound<u16>),
}

/// The linker gathers them from every crate, so start-up pays nothing for the list.
#[doc(hidden)]
#[linkme::distributed_slice]
pub static ENTRIES: [Entry];

#[doc(hidden)]
pub fn bounds(releases: impl RangeBounds<u16>) -> (Bound<u16>, Bound<u16>) {
    (releases.start_bound().cloned(), releases.end_bound().cloned())
}

#[doc(hidden)]
#[macro_export]
macro_rules! library_entry {
    ($sort:ident, $constant:ident) => {
        $crate::library_entry!($sort, $constant, ..);
    };
    ($sort:ident, $constant:ident, $releases:expr) => {
        const _: () = {
            use $crate::library::table::{ENTRIES, Entry, Known, bounds, linkme};

            #[linkme::distributed_slice(ENTRIES)]
            #[linkme(crate = linkme)]
            static LISTED: Entry = Entry { known: Known::$sort(&$constant), releases: || bounds($releases) };
        };
    };
}

/// Declares [`KnownClass`]es: `NAME = "java/lang/Name";`.
#[macro_export]
macro_rules! known_classes {
    ($($constant:ident = $name:literal $(in $releases:expr)?;)*) => {$(
        pub static $constant: $crate::library::KnownClass = $crate::library::KnownClass::new($name);
        $crate::library_entry!(Class, $constant $(, $releases)?);
    )*};
}

/// Declares [`KnownField`]s: `NAME = CLASS, "name" | "otherName";`.
#[macro_export]
macro_rules! known_fields {
    ($($constant:ident = $class:expr, $($name:literal)|+ $(in $releases:expr)?;)*) => {$(
        pub static $constant: $crate::library::KnownField = $crate::library::KnownField::new(&$class, &[$($name),+]);
        $crate::library_entry!(Field, $constant $(, $releases)?);
    )*};
}

/// Declares [`KnownMethod`]s: `NAME = CLASS, "name", "()V" | "()Z";`.
#[macro_export]
macro_rules! known_methods {
    ($($constant:ident = $class:expr, $name:literal, $($descriptor:literal)|+ $(in $releases:expr)?;)*) => {$(
        pub static $constant: $crate::library::KnownMethod =
            $crate::library::KnownMethod::new(&$class, $name, &[$($descriptor),+]);
        $crate::library_entry!(Method, $constant $(, $releases)?);
    )*};
}
