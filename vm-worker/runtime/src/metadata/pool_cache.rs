//! What the constants of a class have resolved to.

use std::sync::OnceLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use vm_classfile::Bci;

use crate::{ClassRef, FieldRef, MethodRef, Root};

#[derive(Default)]
pub(crate) struct PoolCache {
    /// Made at the first resolution, since many classes run no code.
    pub(crate) entries: OnceLock<Box<[OnceLock<Resolved>]>>,
    /// Each `invokedynamic` instruction is linked on its own.
    pub(crate) call_sites: Mutex<FxHashMap<(MethodRef, Bci), Resolved>>,
}

pub(crate) enum Resolved {
    Class(ClassRef),
    Field(FieldRef),
    Method(MethodRef),
    /// The slot may hold null.
    Object(Root),
    Bits(u64),
    /// The library's code for a signature-polymorphic or dynamic call, and its last argument.
    Adapter(MethodRef, Option<Root>),
    /// A `LinkageError`, which is copied for each later attempt.
    Failed(Root),
}
