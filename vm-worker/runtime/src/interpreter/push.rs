//! Pushes frames on the interpreter's stack: for a call, for a caller that is not interpreted, and for deoptimization.

use std::ptr;

use vm_classfile::Bci;

use crate::metadata::body::Body;
use crate::metadata::word::{Cell, Op, Word};
use crate::stack::frame::Frame;
use crate::stack::overflow;
use crate::{JavaResult, MethodRef, Thread, debug, exception};

/// A call returns to the word after its own.
static LEAVE: [Cell; 2] = [const { Cell::new(Word::of(Op::Leave)) }; 2];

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
            overflow::draw(thread, excess)?;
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
        // SAFETY: the header lies behind the locals, in writable memory that no other frame uses.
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
        // SAFETY: a boundary is a live frame, with room for one result behind it.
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
        // SAFETY: the stack is made to hold the frame, and the values fit its locals and operands.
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
}
