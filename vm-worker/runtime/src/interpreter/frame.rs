//! The interpreter's stack: each frame is its locals, a [`Frame`], and its operands, in 64-bit slots.
//!
//! A long or a double lies in the first of its two slots. A callee's locals start at its arguments in the caller's operands.

use std::ptr;

use vm_classfile::{Bci, Kind};
use vm_heap::{Object, Slot};

use super::body::Body;
use super::word::{Cell, Op, Word};
use crate::stack::live::{LiveSlot, LiveValues};
use crate::stack::reserve;
use crate::{JavaResult, MethodRef, Thread, debug, exception};

/// A call returns to the word after its own.
static LEAVE: [Cell; 2] = [const { Cell::new(Word::of(Op::Leave)) }; 2];

#[repr(C)]
pub(crate) struct Frame {
    /// The object that a synchronized method has locked, or zero. It follows the locals, where OSR code expects it.
    pub(super) lock: u64,
    /// `None` in a boundary, which stands for a caller that is not interpreted and keeps its exit frame in `lock`.
    pub method: Option<MethodRef>,
    /// Null in a native method, and until a method starts: then only the arguments are live.
    pub(super) pc: *const Cell,
    /// Past the last live operand. During a call, the arguments are the callee's.
    pub(super) top: *mut u64,
    pub(super) locals: *mut u64,
    pub caller: *mut Frame,
}

/// A frame that deoptimization rebuilds. Its values are bits, so no safepoint may follow their reading.
pub(crate) struct Rebuilt<'a> {
    pub method: MethodRef,
    pub bci: Bci,
    /// Go on with the instruction after the one at `bci`.
    pub is_done: bool,
    pub locals: &'a [u64],
    pub stack: &'a [u64],
    pub lock: u64,
}

impl Frame {
    #[inline(always)]
    pub fn method(&self) -> MethodRef {
        self.method.expect("a boundary has no method")
    }

    pub(super) fn body(&self) -> &Body {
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
        // SAFETY: the caller's contract. Each frame's caller is an older one of the copies.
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
        // SAFETY: the caller's contract. A native frame's `lock` is zero, so no compiled frames seem to lie below it.
        unsafe {
            let method = (*native).method.take();
            body();
            (*native).method = method;
        }
    }

    #[inline(always)]
    pub(super) fn operands(frame: *const Frame) -> *mut u64 {
        frame.wrapping_add(1) as *mut u64
    }

    /// Whether a frame with these sizes can be pushed without [`Frame::check_room`].
    #[inline(always)]
    pub(super) fn fits(thread: &Thread, locals: *mut u64, max_locals: u16, max_stack: u16) -> bool {
        thread.stack.memory.is_ready_to(Frame::end(locals, max_locals, max_stack))
    }

    /// Throws `StackOverflowError` unless such a frame may be pushed.
    #[inline]
    pub(super) fn check_room(thread: &Thread, locals: *mut u64, max_locals: u16, max_stack: u16) -> JavaResult<()> {
        let (stack, end) = (&thread.stack.memory, Frame::end(locals, max_locals, max_stack));
        if stack.is_ready_to(end) {
            return Ok(());
        }
        if let excess @ 1.. = stack.bytes_beyond_limit(end) {
            reserve::draw(thread, excess)?;
        }
        stack.commit_to(end).map_err(|_| exception::stack_overflow(thread))
    }

    #[inline(always)]
    fn end(locals: *mut u64, max_locals: u16, max_stack: u16) -> usize {
        locals.wrapping_add(usize::from(max_locals) + usize::from(max_stack)) as usize
    }

    /// # Safety
    /// `locals` is at or past the top of the thread's newest frame, and the new frame fits the stack.
    #[inline(always)]
    pub(super) unsafe fn push(thread: &Thread, method: MethodRef, locals: *mut u64, max_locals: u16) -> *mut Frame {
        let frame = locals.wrapping_add(max_locals.into()).cast::<Frame>();
        let (top, caller) = (Frame::operands(frame), thread.stack.frame.replace(frame));
        // SAFETY: the caller's contract.
        unsafe { frame.write(Frame { lock: 0, method: Some(method), pc: ptr::null(), top, locals, caller }) };
        frame
    }

    /// # Safety
    /// The thread's newest frame has its `top` up to date.
    #[inline]
    pub(super) unsafe fn push_boundary(thread: &Thread) -> *mut Frame {
        // SAFETY: nothing live lies past a frame's top, and the stack's margin has room.
        unsafe {
            let caller = thread.stack.frame.get();
            let locals = caller.as_ref().map_or(thread.stack.memory.start() as *mut u64, |caller| caller.top);
            thread.stack.memory.demand(locals as usize);
            let (frame, lock) = (locals.cast::<Frame>(), thread.stack.exit_frame.replace(0) as u64);
            frame.write(Frame { lock, method: None, pc: LEAVE.as_ptr(), top: Frame::operands(frame), locals, caller });
            thread.stack.frame.set(frame);
            frame
        }
    }

    /// Returns the bits of the result that was left on it.
    ///
    /// # Safety
    /// The boundary is the thread's newest frame.
    #[inline]
    pub(super) unsafe fn pop_boundary(thread: &Thread, boundary: *mut Frame) -> u64 {
        // SAFETY: the caller's contract.
        unsafe {
            thread.stack.exit_frame.set((*boundary).earlier_exit_frame());
            thread.stack.frame.set((*boundary).caller);
            *Frame::operands(boundary)
        }
    }

    /// Pushes a frame as the callee of the thread's newest. There is no safepoint, unless it throws.
    ///
    /// # Safety
    /// The values are what the method holds at that instruction, and the newest frame waits in a call.
    pub(crate) unsafe fn rebuild(thread: &Thread, state: &Rebuilt) -> JavaResult<()> {
        let body = Body::of(thread, &state.method)?;
        // SAFETY: the caller's contract, and the stack is made to hold the frame.
        unsafe {
            let locals = (*thread.stack.frame.get()).top;
            thread.stack.memory.demand(Frame::end(locals, body.max_locals, body.max_stack));
            let frame = Frame::push(thread, state.method, locals, body.max_locals);
            locals.write_bytes(0, body.max_locals.into());
            locals.copy_from_nonoverlapping(state.locals.as_ptr(), state.locals.len());
            (*frame).top.copy_from_nonoverlapping(state.stack.as_ptr(), state.stack.len());
            (*frame).top = (*frame).top.add(state.stack.len());
            (*frame).pc = body.pc_of(state.bci).add(state.is_done.into());
            (*frame).lock = state.lock;
            if debug::is_enabled() {
                debug::frames::apply_local_changes(thread, &*frame);
            }
        }
        Ok(())
    }

    /// Completes the instruction: replaces its operands by a result.
    ///
    /// # Safety
    /// The instruction pops that many slots and pushes a value of this kind.
    #[inline]
    pub(super) unsafe fn complete(&mut self, popped: usize, kind: Option<Kind>, bits: u64) {
        // SAFETY: the caller's contract. Past the top there is always one spare slot.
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
        // SAFETY: the caller's contract.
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

    /// Without the monitors. `None` in a native method, and until a method starts.
    pub(crate) fn live_values(&self, thread: &Thread) -> Option<LiveValues> {
        if self.pc.is_null() {
            return None;
        }
        let mut kinds = self.body().frame_at(&self.method(), self.bci())?;
        kinds.stack.truncate((self.top as usize - Frame::operands(self) as usize) / size_of::<u64>());
        let read = |start: *mut u64, kinds: &[Option<Kind>]| {
            let mut slots = vec![LiveSlot::Primitive(0); kinds.len()];
            for (index, kind) in kinds.iter().enumerate() {
                // SAFETY: the slot is inside the frame, and holds a value of that kind.
                unsafe {
                    let bits = *start.add(index);
                    match kind {
                        Some(Kind::Reference) => {
                            slots[index] =
                                LiveSlot::Reference(Object::from_bits(bits as usize).map(|it| thread.handle(it)))
                        }
                        Some(Kind::Long | Kind::Double) => slots[index + 1] = LiveSlot::Primitive(bits),
                        Some(_) => slots[index] = LiveSlot::Primitive((bits as u32).into()),
                        None => {}
                    }
                }
            }
            slots
        };
        let (locals, operands) = (read(self.locals, &kinds.locals), read(Frame::operands(self), &kinds.stack));
        Some(LiveValues { locals, operands, monitors: Vec::new() })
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
