//! An installed compilation, and its life: in use, then retired, then freed once no frame runs it.

pub mod cache;
mod free_list;
mod segments;
pub(crate) mod word;

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::{AtomicBool, AtomicU32};

use parking_lot::Mutex;
use vm_classfile::Bci;
use vm_compiler::level::Level;
use vm_compiler::output::{Exit, Scope, Site};
use vm_heap::Object;

use crate::code::word::Word;
use crate::{ClassRef, MethodRef, Root, WeakRoot};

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
    pub(crate) sites: Box<[Site]>,
    pub(super) exits: Box<[Exit]>,
    pub(super) assumptions: Box<[Assumption]>,
    pub(crate) exits_taken: AtomicU32,
    pub(crate) is_retired: AtomicBool,
    /// It is invalid, and each of its frames has been asked to leave.
    pub(crate) is_abandoned: AtomicBool,
    /// See [`Compiled::leave_word`].
    pub(crate) leave_word: Option<i32>,
    /// Its sites list their frames' locals and operands.
    pub(super) records_locals: bool,
    /// Weak in a full collection, unless a frame runs the code. The code goes when one of them does.
    pub(crate) constants: Vec<Root>,
    pub(crate) inline_caches: Vec<Word>,
    /// An object that every frozen frame of the code holds, so that the collector tells when there are none.
    pub(crate) keeper: OnceLock<WeakRoot>,
}

impl Code {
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
}

pub(crate) enum Assumption {
    UniqueTarget {
        bound: ClassRef,
        method: MethodRef,
        target: MethodRef,
    },
    CallSiteTarget {
        site: Root,
        target: Root,
    },
    NothingWasRecorded,
    /// None of them has a breakpoint or a newer version.
    MayBeCompiled(Box<[MethodRef]>),
}
