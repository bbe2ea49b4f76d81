//! Parses, analyses and verifies Java class files. Does no I/O and never panics on bad input.
#![forbid(unsafe_code)]

mod annotation_pool;
pub mod bytecode;
mod class;
mod code;
pub mod descriptor;
pub mod equivalence;
pub mod extend;
mod flags;
pub mod flow;
pub mod locking;
pub mod null_message;
mod parse;
mod pool;
mod reader;
pub mod subroutines;
pub mod text;
mod types;
mod verify;

pub use class::{
    Annotations, BootstrapMethod, ClassFile, EnclosingMethod, FieldInfo, InnerClass, MethodInfo, MethodParameter,
    RecordComponent, Version,
};
pub use code::{Bci, Code, Handler, LineNumber, LocalVariable};
pub use descriptor::Signature;
pub use flags::{AccessFlags, Hints};
pub use parse::{FormatError, ParseOptions};
pub use pool::{Constant, ConstantPool, MemberRef, MemberTag, ReferenceKind};
pub use reader::{Reader, Truncated};
pub use types::{BasicType, Kind};
pub use verify::{ClassView, Hierarchy, VerifyFailure, verify};

/// The text of a Utf8 constant, encoded as [`text`] describes. The names of one class share a buffer, so a clone is cheap.
pub type Name = arcstr::Substr;
