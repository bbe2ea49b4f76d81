//! An installed compilation, and its life: in use, then retired, then freed once no frame runs it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use vm_classfile::Bci;
use vm_compiler::abi::INLINE_CACHE_EMPTY;
use vm_compiler::level::Level;
use vm_compiler::output::{Compiled, Exit, Scope, Site};
use vm_heap::Object;

use super::cache::{self, Contents, Segment};
use super::dependencies::Assumption;
use super::word::Word;
use crate::thread::safepoint::StoppedWorld;
use crate::{MethodRef, Root, Thread, WeakRoot, arch, stack};

pub struct Code {
    /// Compilations are numbered from 1.
    pub id: u32,
    pub method: MethodRef,
    pub level: Level,
    /// The loop header at which OSR code is entered.
    pub osr_bci: Option<Bci>,
    /// Also its entry point.
    pub start: usize,
    pub size: usize,
    pub(crate) scopes: Box<[Scope]>,
    sites: Box<[Site]>,
    pub(super) exits: Box<[Exit]>,
    pub(super) assumptions: Box<[Assumption]>,
    pub(crate) exits_taken: AtomicU32,
    is_retired: AtomicBool,
    /// It is invalid, and each of its frames has been asked to leave.
    pub(crate) is_abandoned: AtomicBool,
    /// See [`Compiled::leave_word`].
    pub(crate) leave_word: Option<i32>,
    /// Its sites list their frames' locals and operands.
    pub(super) records_locals: bool,
    /// Weak in a full collection, unless a frame runs the code. The code goes when one of them does.
    constants: Vec<Root>,
    inline_caches: Vec<Word>,
    /// An object that every frozen frame of the code holds, so that the collector tells when there are none.
    keeper: OnceLock<WeakRoot>,
}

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

impl Code {
    /// The code at an address. The reference is good while a frame runs that code, or until the next safepoint.
    pub fn containing<'a>(address: usize) -> Option<&'a Code> {
        // SAFETY: the cache keeps the code alive until its entries are cleared, which is at a safepoint.
        unsafe { cache::owner(address).as_ref() }
    }

    fn set_owner(&self, owner: *const Code) {
        // A call at the very end returns to the byte after it.
        cache::set_owner(self.start..self.start + self.size + 1, owner);
    }

    pub(crate) fn site(&self, return_address: usize) -> &Site {
        let offset = (return_address - self.start) as u32;
        let index = self.sites.binary_search_by_key(&offset, |site| site.return_offset);
        &self.sites
            [index.unwrap_or_else(|_| panic!("level {} code of {} has no call at {offset}", self.level, self.method))]
    }

    /// The innermost method and the bytecode index at which one of this code's exits leaves.
    pub fn place_of(&self, exit: &Exit) -> (MethodRef, u32) {
        assert!(self.exits.as_ptr_range().contains(&std::ptr::from_ref(exit)), "it is another compilation's exit");
        let frame = exit.frames.last().expect("an exit has a frame");
        // SAFETY: the compiler got the id from a live method, and code is freed with any class that it has inlined.
        (unsafe { crate::Meta::at(frame.method.0) }, frame.bci)
    }

    pub(crate) fn constant_slots(&self) -> impl Iterator<Item = vm_heap::Slot> {
        self.constants.iter().map(|root| root.place().slot())
    }

    #[inline]
    pub(crate) fn keeper(&self) -> Option<Object> {
        self.keeper.get()?.object()
    }

    /// Returns the keeper, which is `candidate` unless another thread's came first.
    pub(crate) fn offer_keeper(&self, candidate: Object) -> Object {
        static OFFERING: Mutex<()> = Mutex::new(());
        let _alone = OFFERING.lock();
        self.keeper().unwrap_or_else(|| {
            self.keeper.get_or_init(WeakRoot::empty).set(Some(candidate));
            candidate
        })
    }

    /// Whether new calls may still enter it.
    pub fn is_in_use(&self) -> bool {
        !self.is_retired.load(Acquire)
    }

    /// Says whether it was in use. The caller has taken it off its method.
    pub(crate) fn mark_retired(self: &Arc<Code>) -> bool {
        let was_in_use = !self.is_retired.swap(true, SeqCst);
        if was_in_use {
            cache::retired().push(self.clone());
        }
        was_in_use
    }
}

/// The code of a stopped thread's compiled frames, newest first.
pub fn running_in(thread: &Thread) -> impl Iterator<Item = &Code> {
    stack::compiled_frames(thread).map(|frame| frame.code)
}

/// Every compilation in the cache, retired ones too.
pub fn all() -> Vec<Arc<Code>> {
    let code_of = |blob: cache::Blob| if let Contents::Method(code) = blob.contents { code } else { None };
    cache::blobs().into_iter().filter_map(code_of).collect()
}

/// A cache must not outlive its class, whose address the next class may get.
pub(crate) fn clear_inline_caches() {
    for inline_cache in all().iter().flat_map(|code| &code.inline_caches) {
        inline_cache.store(INLINE_CACHE_EMPTY as u64, Relaxed);
    }
}

/// Frees the code that has lost a constant or a class in the full collection that is ending.
pub(crate) fn free_orphaned(world: &StoppedWorld) {
    for code in all() {
        if code.constants.iter().any(|root| root.object().is_none()) {
            crate::tier::retire(&code);
        }
    }
    free_unused(world);
}

/// Frees the retired code that has no frame, on a stack or frozen.
pub(crate) fn free_unused(world: &StoppedWorld) {
    if !cache::is_mapped() {
        return;
    }
    let mut retired = cache::retired();
    if retired.is_empty() {
        return;
    }
    let running: FxHashSet<usize> = world.threads().flat_map(running_in).map(|code| code.start).collect();
    for code in retired.extract_if(.., |code| !running.contains(&code.start) && code.keeper().is_none()) {
        code.set_owner(std::ptr::null());
        code.is_abandoned.store(true, Relaxed);
        cache::free(code.start);
    }
}
