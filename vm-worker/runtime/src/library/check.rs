//! `-XX:+VerifyLibrary`: checks every name that the VM knows against the library in use.

use std::fmt;
use std::ops::RangeBounds;

use super::KnownClass;
use crate::library::table::{ENTRIES, Known};
use crate::process;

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
