//! The slots behind a thread's handles, and JNI's local frames among them.
//!
//! Every slot below the height holds null or an object, and keeps its address for as long as it is in use.

use std::cell::{Cell, OnceCell, RefCell};
use std::ptr::NonNull;

use vm_heap::{Object, Slot};

use super::mapping::Mapping;

/// Enough for nearly every thread. One that needs more maps the rest at once.
const FIRST_SLOTS: usize = 1024;
const MORE_SLOTS: usize = 8 << 20;
const SLOT_SIZE: usize = size_of::<Option<Object>>();

pub struct HandleStack {
    first: Box<[Cell<Option<Object>>; FIRST_SLOTS]>,
    more: OnceCell<Mapping>,
    height: Cell<usize>,
    /// Where each local frame starts, the oldest first.
    frames: RefCell<Vec<LocalFrame>>,
    /// For `-Xcheck:jni`: the running native method's last call of Java code, if it has yet to check for an exception.
    unchecked_call: Cell<Option<&'static str>>,
}

/// A height of the handle stack.
#[derive(Clone, Copy)]
pub(crate) struct HandleMark(usize);

#[derive(Clone, Copy)]
struct LocalFrame {
    start: HandleMark,
    /// A native method's own frame, which C code cannot pop.
    is_call: bool,
}

impl HandleStack {
    pub(crate) fn new() -> HandleStack {
        let first = Box::new([const { Cell::new(None) }; FIRST_SLOTS]);
        HandleStack {
            first,
            more: OnceCell::new(),
            height: Cell::new(0),
            frames: RefCell::default(),
            unchecked_call: Cell::new(None),
        }
    }

    #[inline]
    fn slot(&self, index: usize) -> &Cell<Option<Object>> {
        self.first.get(index).unwrap_or_else(|| self.later_slot(index - FIRST_SLOTS))
    }

    #[cold]
    fn later_slot(&self, index: usize) -> &Cell<Option<Object>> {
        assert!(index < MORE_SLOTS, "too many local references");
        let map = || Mapping::anywhere(MORE_SLOTS * SLOT_SIZE).expect("there is no memory for local references");
        // SAFETY: the index is inside the mapping, whose zeroes are empty slots.
        unsafe { &*(self.more.get_or_init(map).start() as *const Cell<Option<Object>>).add(index) }
    }

    /// Of the slot at this address, if that is in use.
    fn index_of(&self, address: usize) -> Option<usize> {
        let index_from = |start: usize| address.wrapping_sub(start) / SLOT_SIZE;
        let index = match index_from(self.first.as_ptr() as usize) {
            index @ ..FIRST_SLOTS => index,
            _ => FIRST_SLOTS + index_from(self.more.get()?.start()),
        };
        (index < self.height.get()).then_some(index)
    }

    #[inline]
    pub(crate) fn push(&self, object: Object) -> NonNull<Object> {
        let slot = self.slot(self.height.get());
        slot.set(Some(object));
        self.height.set(self.height.get() + 1);
        NonNull::from(slot).cast()
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        // SAFETY: an `Option<Object>` is a word that holds null or an object.
        (0..self.height.get()).map(|index| unsafe { Slot::root(self.slot(index).as_ptr().cast()) })
    }

    /// Runs a native method's C function. The frames that it leaves pushed end with it, and it cannot pop its callers'.
    pub(crate) fn in_call_frame<R>(&self, call: impl FnOnce() -> R) -> R {
        let depth = self.frames.borrow().len();
        self.frames.borrow_mut().push(LocalFrame { start: HandleMark(self.height.get()), is_call: true });
        let callers = self.unchecked_call.take();
        let result = call();
        self.unchecked_call.set(callers);
        self.frames.borrow_mut().truncate(depth);
        result
    }

    #[inline]
    pub(crate) fn mark(&self) -> HandleMark {
        HandleMark(self.height.get())
    }

    /// # Safety
    /// No handle made since the mark is used again.
    #[inline]
    pub(crate) unsafe fn release(&self, mark: HandleMark) {
        // C code may have deleted references below the mark.
        self.height.set(mark.0.min(self.height.get()));
    }

    /// Whether the address is a slot of this thread's that has not been released. A deleted reference's is too.
    pub fn contains(&self, address: usize) -> bool {
        self.index_of(address).is_some()
    }

    /// Notes the JNI function after which the running native method must check for an exception. Returns the one before.
    pub fn replace_unchecked_call(&self, function: Option<&'static str>) -> Option<&'static str> {
        self.unchecked_call.replace(function)
    }

    /// JNI's `PushLocalFrame`.
    pub fn push_local_frame(&self) {
        self.frames.borrow_mut().push(LocalFrame { start: self.mark(), is_call: false });
    }

    /// JNI's `PopLocalFrame`. Does nothing unless the running native method has pushed a frame.
    ///
    /// # Safety
    /// The frame's handles are not used again.
    pub unsafe fn pop_local_frame(&self) {
        if let Some(frame) = self.frames.borrow_mut().pop_if(|frame| !frame.is_call) {
            // SAFETY: the handles made since the mark are the frame's.
            unsafe { self.release(frame.start) };
        }
    }

    /// JNI's `DeleteLocalRef`. Does nothing unless `address` is one of this thread's handles.
    ///
    /// # Safety
    /// The handle is not used again.
    pub unsafe fn delete(&self, address: usize) {
        let Some(index) = self.index_of(address) else { return };
        self.slot(index).set(None);
        // A reference made below the newest frame's start would outlive that frame.
        let floor = self.frames.borrow().last().map_or(0, |frame| frame.start.0);
        while self.height.get() > floor && self.slot(self.height.get() - 1).get().is_none() {
            self.height.set(self.height.get() - 1);
        }
    }
}
