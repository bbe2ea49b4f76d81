//! How the library's names are declared, and the check of every one of them against the library in use.
//!
//! An entry may end in `in 21..` or `in ..=17`: the releases that have it. Only the check reads that.

use std::fmt;
use std::ops::Bound;
use std::ops::RangeBounds;

#[doc(hidden)]
pub use linkme;

use super::{KnownClass, KnownField, KnownMethod};
use crate::process;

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

impl Known {
    fn is_present(&self) -> bool {
        match self {
            Known::Class(class) => class.is_present(),
            Known::Field(field) => field.is_present(),
            Known::Method(method) => method.is_present(),
        }
    }

    fn holder(&self) -> Option<&'static KnownClass> {
        match self {
            Known::Class(_) => None,
            Known::Field(field) => Some(field.class),
            Known::Method(method) => Some(method.class),
        }
    }
}

impl fmt::Display for Known {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Known::Class(class) => write!(formatter, "{}", class.name),
            Known::Field(field) => write!(formatter, "{}.{}", field.class.name, field.names[0]),
            Known::Method(method) => {
                write!(formatter, "{}.{}{}", method.class.name, method.name, method.descriptors[0])
            }
        }
    }
}

/// Resolves every entry and every intrinsic. Returns a line for each one that this library has or lacks against its declaration.
pub(crate) fn mismatches() -> Vec<String> {
    let release = process::jdk().release();
    let mut lines = Vec::new();
    // The entry of an absent class speaks for its members.
    for entry in ENTRIES.iter().filter(|entry| entry.known.holder().is_none_or(KnownClass::is_present)) {
        match ((entry.releases)().contains(&release), entry.known.is_present()) {
            (true, false) => lines.push(format!("The library lacks {}", entry.known)),
            (false, true) => lines.push(format!("The library has {}, which release {release} should not", entry.known)),
            _ => {}
        }
    }
    for intrinsic in vm_compiler::INTRINSICS.iter().filter(|intrinsic| intrinsic.is_in_release(release)) {
        let class = KnownClass::new(intrinsic.class);
        if !class.is_present() || !class.methods.iter().any(|method| intrinsic.matches(&method.info)) {
            lines.push(format!("The library lacks the method of the intrinsic {}", intrinsic.id));
        }
    }
    lines.sort();
    lines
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
