//! A finished compilation, and its placing in the code cache.

use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};

use vm_classfile::Bci;
use vm_compiler::level::Level;
use vm_compiler::output::Compiled;

use crate::code::cache::{Contents, Segment};
use crate::code::word::Word;
use crate::code::{Assumption, Code, cache};
use crate::{MethodRef, Root, arch};

pub(crate) struct Constants {
    pub slots: Vec<Root>,
    pub inline_caches: Vec<Word>,
    /// Keeps the objects alive until the code is placed.
    pub _held: Vec<Root>,
}

/// A finished compilation that has no place yet.
pub(crate) struct Product {
    pub id: u32,
    pub method: MethodRef,
    pub level: Level,
    pub osr_bci: Option<Bci>,
    pub compiled: Compiled,
    pub records_locals: bool,
    pub constants: Constants,
    pub assumptions: Vec<Assumption>,
}

impl Product {
    pub fn segment(&self) -> Segment {
        if self.level.has_counters() { Segment::Profiled } else { Segment::NonProfiled }
    }

    /// Finds room for it in the cache.
    pub fn reserve(&self) -> Option<usize> {
        // A call at the very end returns to the byte after it.
        cache::allocate(self.segment(), self.compiled.code.len() + 1, Contents::Method(None))
    }

    /// Nothing calls the code yet.
    pub fn place(self, start: usize) -> Arc<Code> {
        let Compiled { code: mut bytes, relocations, scopes, sites, exits, leave_word, .. } = self.compiled;
        debug_assert!(sites.is_sorted_by_key(|site| site.return_offset), "sites are found by bisection");
        debug_assert!(
            leave_word.is_some() || sites.iter().all(|site| site.scope.is_none()),
            "a frame that waits can leave"
        );
        for relocation in relocations {
            let offset = relocation.offset as usize;
            arch::link_call(&mut bytes[offset..], start + offset, relocation.target);
        }
        let code = Arc::new(Code {
            id: self.id,
            method: self.method,
            level: self.level,
            osr_bci: self.osr_bci,
            start,
            size: bytes.len(),
            scopes: scopes.into(),
            sites: sites.into(),
            exits: exits.into(),
            assumptions: self.assumptions.into(),
            exits_taken: AtomicU32::new(0),
            is_retired: AtomicBool::new(false),
            is_abandoned: AtomicBool::new(false),
            leave_word,
            records_locals: self.records_locals,
            constants: self.constants.slots,
            inline_caches: self.constants.inline_caches,
            keeper: OnceLock::new(),
        });
        cache::fill(start, &bytes, Contents::Method(Some(code.clone())));
        code.set_owner(Arc::as_ptr(&code));
        code
    }
}
