//! The interpreter's stack: each frame is its locals, a [`Frame`], and its operands, in 64-bit slots.
//!
//! A long or a double lies in the first of its two slots. A callee's locals start at its arguments in the caller's operands.

use vm_classfile::{Bci, Kind};
use vm_heap::{Object, Slot};

use crate::MethodRef;
use crate::metadata::body::Body;
use crate::metadata::word::Cell;

#[repr(C)]
pub(crate) struct Frame {
    /// The object that a synchronized method has locked, or zero. It follows the locals, where OSR code expects it.
    pub(crate) lock: u64,
    /// `None` in a boundary, which stands for a caller that is not interpreted and keeps its exit frame in `lock`.
    pub method: Option<MethodRef>,
    /// Null in a native method, and until a method starts: then only the arguments are live.
    pub(crate) pc: *const Cell,
    /// Past the last live operand. During a call, the arguments are the callee's.
    pub(crate) top: *mut u64,
    pub(crate) locals: *mut u64,
    pub caller: *mut Frame,
}

impl Frame {
    #[inline(always)]
    pub fn method(&self) -> MethodRef {
        self.method.expect("a boundary has no method")
    }

    pub(crate) fn body(&self) -> &Body {
        let method = self.method.as_ref().expect("a boundary has no method");
        method.body.get().expect("a running method has a body")
    }

    pub fn bci(&self) -> Bci {
        if self.pc.is_null() { 0 } else { self.body().bci_of(self.pc) }
    }

    pub fn earlier_exit_frame(&self) -> usize {
        self.lock as usize
    }

    pub fn set_earlier_exit_frame(&mut self, exit_frame: usize) {
        debug_assert!(self.method.is_none(), "only a boundary has an exit frame");
        self.lock = exit_frame as u64;
    }

    /// Where a callee's frame starts.
    pub fn end_of_operands(&self) -> usize {
        self.top as usize
    }

    /// The end of the room that the frame was given.
    pub fn end_of_room(&self) -> usize {
        let body = self.method.as_ref().and_then(|method| method.body.get());
        Frame::operands(self).wrapping_add(body.map_or(0, |body| body.max_stack.into())) as usize
    }

    /// Mends copies of the frames from `newest` to the boundary `oldest`, which have moved by `distance` bytes.
    ///
    /// # Safety
    /// The copies are whole, and no walk has seen them yet.
    pub unsafe fn relink(newest: *mut Frame, oldest: *mut Frame, distance: isize, caller: *mut Frame) {
        let mut next = newest;
        // SAFETY: each frame's caller is an older one of the copies, down to `oldest`.
        unsafe {
            loop {
                let frame = &mut *next;
                frame.top = frame.top.wrapping_byte_offset(distance);
                frame.locals = frame.locals.wrapping_byte_offset(distance);
                if next == oldest {
                    frame.caller = caller;
                    return;
                }
                frame.caller = frame.caller.wrapping_byte_offset(distance);
                next = frame.caller;
            }
        }
    }

    /// Runs `body` while a native method's frame passes for a boundary, which no walk shows.
    ///
    /// # Safety
    /// The frame is the thread's newest, and its arguments are not read again: collections will not update them.
    #[inline]
    pub unsafe fn while_hidden(native: *mut Frame, body: impl FnOnce()) {
        // SAFETY: a native frame's `lock` is zero, so no compiled frames seem to lie below it.
        unsafe {
            let method = (*native).method.take();
            body();
            (*native).method = method;
        }
    }

    #[inline(always)]
    pub(crate) fn operands(frame: *const Frame) -> *mut u64 {
        frame.wrapping_add(1) as *mut u64
    }

    /// Completes the instruction: replaces its operands by a result.
    ///
    /// # Safety
    /// The instruction pops that many slots and pushes a value of this kind.
    #[inline]
    pub(crate) unsafe fn complete(&mut self, popped: usize, kind: Option<Kind>, bits: u64) {
        // SAFETY: the popped slots are operands, and past the top there is always one spare slot.
        unsafe {
            let result = self.top.sub(popped);
            *result = bits;
            self.top = result.add(kind.map_or(0, Kind::slots));
            self.pc = self.pc.add(1);
        }
    }

    /// The kind and the bits of a local that holds a value. Until a method starts, only its arguments do.
    pub fn local(&self, slot: u16) -> Option<(Kind, u64)> {
        let (method, slot) = (self.method(), usize::from(slot));
        let kind = if self.pc.is_null() {
            let mut slots =
                method.argument_kinds.iter().flat_map(|&kind| [Some(kind), None].into_iter().take(kind.slots()));
            slots.nth(slot)??
        } else {
            (*self.body().frame_at(&method, self.bci())?.locals.get(slot)?)?
        };
        // SAFETY: a slot that has a kind is inside the frame.
        Some((kind, unsafe { *self.locals.add(slot) }))
    }

    /// # Safety
    /// The bits are a value of the kind that [`Frame::local`] gives, and the frame's thread is not running it.
    pub unsafe fn set_local(&self, slot: u16, bits: u64) {
        // SAFETY: a slot that has a kind is inside the frame, and keeps that kind.
        unsafe { *self.locals.add(slot.into()) = bits };
    }

    /// The objects in those of the locals that are live references, then the one that the method has locked.
    pub fn objects_in(&self, locals: &[u16]) -> Vec<Object> {
        let mut live = Vec::new();
        self.collect_roots(&mut live);
        let addresses = locals.iter().map(|&index| self.locals.wrapping_add(index.into()).cast_const());
        // SAFETY: a slot is read only if it is among the frame's roots.
        let slots = addresses.chain([&raw const self.lock]).map(|address| unsafe { Slot::root(address.cast()) });
        slots.filter(|slot| live.contains(slot)).filter_map(Slot::get).collect()
    }

    pub fn collect_roots(&self, roots: &mut Vec<Slot>) {
        let method = self.method();
        // SAFETY: each address given to this is a live slot that holds a reference.
        let mut add = |address: *const u64| roots.push(unsafe { Slot::root(address.cast()) });
        add(&raw const self.lock);
        if self.pc.is_null() {
            let mut slot = self.locals;
            for &kind in &method.argument_kinds {
                if kind == Kind::Reference {
                    add(slot);
                }
                slot = slot.wrapping_add(kind.slots());
            }
            return;
        }
        let references = self.body().references_at(&method, self.pc);
        let locals = references.locals.iter().map(|&index| self.locals.wrapping_add(index.into()));
        let operands = references.stack.iter().map(|&index| Frame::operands(self).wrapping_add(index.into()));
        locals.chain(operands.filter(|&slot| slot < self.top)).for_each(|slot| add(slot));
    }
}
