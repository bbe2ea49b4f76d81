//! The state of the newest frame while it runs, and the operations on its words, locals and operands.

use std::hint::cold_path;

use vm_heap::Object;

use crate::interpreter::{slow, unwind};
use crate::metadata::word::{Cell, Word};
use crate::stack::frame::Frame;
use crate::{JavaResult, Thread, Thrown};

/// Why an instruction does not go on in these registers.
pub(super) enum Break {
    /// They were written back, and the newest frame may be another now.
    Resume,
    /// A boundary is the newest frame.
    Leave,
}

pub(super) type Step<T = ()> = Result<T, Break>;

/// A type as slots hold it.
pub(super) trait Operand: Copy {
    const SLOTS: usize;
    fn from_slot(bits: u64) -> Self;
    fn to_slot(self) -> u64;
}

/// One slot, whatever it holds.
pub(super) type Bits = u64;

macro_rules! operands {
    ($($type:ty: $slots:literal, |$bits:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Operand for $type {
            const SLOTS: usize = $slots;

            #[inline(always)]
            fn from_slot($bits: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn to_slot(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

operands! {
    Bits: 1, |bits| bits, |bits| bits;
    i32: 1, |bits| bits as i32, |value| value as u32 as u64;
    i64: 2, |bits| bits as i64, |value| value as u64;
    f32: 1, |bits| f32::from_bits(bits as u32), |value| value.to_bits() as u64;
    f64: 2, |bits| f64::from_bits(bits), |value| value.to_bits();
}

/// Every method is inlined into the main loop, so that the fields live in the processor's registers.
///
/// The methods are safe because of who calls them. The code is verified or trusted, and the loop calls only what the
/// instruction in `word` does. So each finds operands of its types, stays inside its frame, and reads from `word` what
/// the decoder or the linker has put there.
pub(super) struct Registers<'a> {
    pub thread: &'a Thread,
    pub frame: *mut Frame,
    pub pc: *const Cell,
    /// Past the top operand.
    pub sp: *mut u64,
    pub locals: *mut u64,
    /// What `pc` points at, or what that stands for.
    pub word: Word,
}

impl<'a> Registers<'a> {
    /// # Safety
    /// The thread's newest frame is ready to resume.
    #[inline(always)]
    pub unsafe fn load(thread: &'a Thread) -> Registers<'a> {
        let frame = thread.stack.frame.get();
        // SAFETY: a frame that is ready has its `pc` at an instruction.
        unsafe {
            let (pc, sp, locals) = ((*frame).pc, (*frame).top, (*frame).locals);
            Registers { thread, frame, pc, sp, locals, word: (*pc).get() }
        }
    }

    /// Comes before anything that may reach a safepoint. The operands from `top` on are not the frame's own.
    #[inline(always)]
    pub fn write_back(&self, top: *mut u64) {
        // SAFETY: the frame is this thread's newest.
        unsafe { ((*self.frame).pc, (*self.frame).top) = (self.pc, top) };
    }

    /// Hands the frame to a function that leaves the newest one ready to resume.
    #[inline(always)]
    pub fn delegate(&self, top: *mut u64, action: impl FnOnce(&'a Thread) -> JavaResult<()>) -> Break {
        self.write_back(top);
        match action(self.thread) {
            Ok(()) => Break::Resume,
            Err(thrown) => self.unwind(thrown),
        }
    }

    /// The registers have been written back.
    #[inline(always)]
    pub fn unwind(&self, _: Thrown) -> Break {
        // SAFETY: each frame's `pc` is up to date.
        unsafe { unwind::unwind(self.thread) };
        Break::Resume
    }

    #[inline(always)]
    pub fn throw(&self, exception: impl Fn(&Thread) -> Thrown) -> Break {
        cold_path();
        self.delegate(Frame::operands(self.frame), |thread| Err(thread.scope(|| exception(thread))))
    }

    #[inline(always)]
    pub fn word_at(&self, distance: isize) -> Word {
        // SAFETY: the decoder has checked each distance, and the last instruction does not fall through.
        unsafe { (*self.pc.offset(distance)).get() }
    }

    #[inline(always)]
    pub fn go(&mut self, distance: isize) -> Step {
        self.word = self.word_at(distance);
        self.pc = self.pc.wrapping_offset(distance);
        Ok(())
    }

    #[inline(always)]
    pub fn local(&self, index: usize) -> Bits {
        // SAFETY: the index is below `max_locals`.
        unsafe { *self.locals.add(index) }
    }

    #[inline(always)]
    pub fn pop_to_local<T: Operand>(&mut self) {
        let value = self.pop::<T>();
        self.set_local(self.word.a(), value.to_slot());
    }

    #[inline(always)]
    fn set_local(&self, index: usize, bits: Bits) {
        // SAFETY: the index is below `max_locals`.
        unsafe { *self.locals.add(index) = bits };
    }

    /// The address of the operand slot that has `depth - 1` above it.
    #[inline(always)]
    pub fn slot(&self, depth: usize) -> *mut u64 {
        self.sp.wrapping_sub(depth)
    }

    #[inline(always)]
    pub fn peek<T: Operand>(&self) -> T {
        // SAFETY: the top operand is a `T`.
        T::from_slot(unsafe { *self.slot(T::SLOTS) })
    }

    #[inline(always)]
    pub fn drop_slots(&mut self, count: usize) {
        self.sp = self.slot(count);
    }

    #[inline(always)]
    pub fn pop<T: Operand>(&mut self) -> T {
        let value = self.peek();
        self.drop_slots(T::SLOTS);
        value
    }

    /// A long or a double lies in the first of its two slots.
    #[inline(always)]
    pub fn push_slots(&mut self, bits: Bits, count: usize) {
        // SAFETY: the operands stay within `max_stack`, past which there is one spare slot.
        unsafe { *self.sp = bits };
        self.sp = self.sp.wrapping_add(count);
    }

    #[inline(always)]
    pub fn push<T: Operand>(&mut self, value: T) {
        self.push_slots(value.to_slot(), T::SLOTS);
    }

    #[inline(always)]
    pub fn push_object(&mut self, object: Option<Object>) {
        self.push(Object::bits(object) as Bits);
    }

    /// The bits come from an operand, a local or a root slot that holds a reference.
    #[inline(always)]
    pub fn object(&self, bits: Bits) -> Option<Object> {
        // SAFETY: collections update those, and none has run since the bits were read.
        unsafe { Object::from_bits(bits as usize) }
    }

    #[inline(always)]
    pub fn pop_object(&mut self) -> Option<Object> {
        let bits = self.pop();
        self.object(bits)
    }

    #[inline(always)]
    pub fn non_null(&self, bits: Bits) -> Step<Object> {
        match self.object(bits) {
            Some(object) => Ok(object),
            None => Err(self.throw(slow::null_pointer)),
        }
    }

    #[inline(always)]
    pub fn pop_non_null(&mut self) -> Step<Object> {
        let bits = self.pop();
        self.non_null(bits)
    }

    #[inline(always)]
    pub fn root(&self, slot: u32) -> Bits {
        // SAFETY: a linked instruction names a root slot of its class's owner, which the frame keeps alive.
        unsafe { *(slot as usize as *const u64) }
    }

    /// Pops `POPPED` slots, and pushes those with these indices. The deepest has index zero.
    #[inline(always)]
    pub fn shuffle<const POPPED: usize, const PUSHED: usize>(&mut self, order: [usize; PUSHED]) {
        self.drop_slots(POPPED);
        // SAFETY: the slots have just been popped.
        let popped: [Bits; POPPED] = unsafe { *self.sp.cast() };
        for index in order {
            self.push(popped[index]);
        }
    }

    #[inline(always)]
    pub fn unary<T: Operand, R: Operand>(&mut self, operation: impl FnOnce(T) -> R) {
        let value = self.pop();
        self.push(operation(value));
    }

    #[inline(always)]
    pub fn binary<T: Operand, U: Operand, R: Operand>(&mut self, operation: impl FnOnce(T, U) -> R) {
        let right = self.pop();
        let left = self.pop();
        self.push(operation(left, right));
    }

    #[inline(always)]
    pub fn divide<T: Operand + Default + PartialEq>(&mut self, operation: impl FnOnce(T, T) -> T) -> Step {
        if self.peek::<T>() == T::default() {
            return Err(self.throw(crate::exception::division_by_zero));
        }
        self.binary(operation);
        Ok(())
    }

    /// `iinc`.
    #[inline(always)]
    pub fn increment(&self) {
        let index = self.word.a();
        self.set_local(index, (self.local(index) as u32).wrapping_add(self.word.b()) as Bits);
    }
}
