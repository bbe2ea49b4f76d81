//! The instructions that choose the next one: branches, switches, calls and returns.

use std::hint::cold_path;
use std::sync::atomic::Ordering::Relaxed;

use vm_compiler::vm::Dispatch;
use vm_heap::Object;

use super::registers::{Bits, Break, Operand, Registers, Step};
use crate::interpreter::{invoke, observe, quicken, slow};
use crate::link::call::Call;
use crate::link::select;
use crate::stack::frame::Frame;
use crate::{Class, Meta, MethodRef, narrow, tiering};

impl Registers<'_> {
    #[inline(always)]
    fn method(&self) -> MethodRef {
        // SAFETY: a boundary runs nothing but `Leave`.
        unsafe { (*self.frame).method.unwrap_unchecked() }
    }

    /// Resolves the instruction, which then runs.
    #[inline(always)]
    pub fn link(&mut self) -> Step {
        self.write_back(self.sp);
        // SAFETY: the frame is at a `Link` word.
        match unsafe { quicken::link(self.thread) } {
            Ok(linked) => self.word = linked,
            Err(thrown) => return Err(self.unwind(thrown)),
        }
        Ok(())
    }

    /// Tells the debugger of the instruction, which then runs unless the debugger has ended the frame.
    #[inline(always)]
    pub fn observe(&mut self) -> Step {
        self.write_back(self.sp);
        // SAFETY: the frame is at an `Observe` word, and is still the newest if a word comes back.
        unsafe {
            match observe::before_instruction(self.thread) {
                Ok(Some(word)) => (self.pc, self.sp, self.word) = ((*self.frame).pc, (*self.frame).top, word),
                Ok(None) => return Err(Break::Resume),
                Err(thrown) => return Err(self.unwind(thrown)),
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn rare(&self) -> Step {
        // SAFETY: the frame is at a `Rare` word.
        Err(self.delegate(self.sp, |thread| unsafe { slow::rare(thread) }))
    }

    /// A jump backwards counts and polls.
    #[inline(always)]
    pub fn jump(&mut self, distance: isize) -> Step {
        if distance <= 0 {
            let method = self.method();
            let counter = &method.counters().back_edges;
            let count = counter.load(Relaxed).wrapping_add(1);
            counter.store(count, Relaxed);
            let is_due = count & tiering::back_edge_mask() == 0;
            if is_due || self.thread.is_poll_requested() {
                cold_path();
                self.pc = self.pc.wrapping_offset(distance);
                // SAFETY: the frame has just branched backwards.
                return Err(self.delegate(self.sp, |thread| unsafe { invoke::back_edge(thread, is_due) }));
            }
        }
        self.go(distance)
    }

    #[inline(always)]
    pub fn branch<T: Operand>(&mut self, condition: impl FnOnce(T) -> bool) -> Step {
        if condition(self.pop()) { self.jump(self.word.distance()) } else { self.go(1) }
    }

    #[inline(always)]
    pub fn branch_on_two<T: Operand>(&mut self, condition: impl FnOnce(T, T) -> bool) -> Step {
        let right = self.pop();
        self.branch(|left| condition(left, right))
    }

    /// The word before the cases has the default and the lowest key.
    #[inline(always)]
    pub fn table_switch(&mut self) -> Step {
        let (cases, key) = (self.word.distance(), self.pop::<i32>());
        let default = self.word_at(cases - 1);
        let index = key.wrapping_sub(default.bits() as i32) as u32 as usize;
        let chosen = if index < self.word.a() { self.word_at(cases + index as isize) } else { default };
        self.jump(chosen.distance())
    }

    /// The cases are in the order of their keys, with the default before them.
    #[inline(always)]
    pub fn lookup_switch(&mut self) -> Step {
        let (first, key) = (self.word.distance(), self.pop::<i32>());
        // SAFETY: the decoder has put that many cases there.
        let cases = unsafe { std::slice::from_raw_parts(self.pc.offset(first), self.word.a()) };
        let found = cases.binary_search_by_key(&key, |case| case.get().bits() as i32);
        self.jump(self.word_at(first + found.map_or(-1, |index| index as isize)).distance())
    }

    /// The method's arguments are the top `word.a()` operands, and perhaps the slot above them.
    #[inline(always)]
    fn call(&mut self, method: MethodRef) -> Step {
        let arguments = self.slot(self.word.a());
        let count = method.counters().invocations.load(Relaxed).wrapping_add(1);
        if let Some(body) = method.body.get()
            && body.has_plain_entry.load(Relaxed)
            && !invoke::is_compiled(&method)
            && count & tiering::invocation_mask() != 0
            && Frame::fits(self.thread, arguments, body.max_locals, body.max_stack)
        {
            method.counters().invocations.store(count, Relaxed);
            self.write_back(arguments);
            // SAFETY: the arguments are at the frame's top, and the new frame fits.
            self.frame = unsafe { Frame::push(self.thread, method, arguments, body.max_locals) };
            (self.pc, self.sp, self.locals) = (body.words.as_ptr(), Frame::operands(self.frame), arguments);
            return self.go(0);
        }
        // SAFETY: the arguments are at the frame's top, and each caller has checked a receiver.
        Err(self.delegate(arguments, |thread| unsafe { invoke::enter(thread, method, arguments) }))
    }

    #[inline(always)]
    fn linked_method(&self) -> MethodRef {
        // SAFETY: these instructions are linked to a method, which their class keeps loaded.
        unsafe { Meta::at(self.word.b()) }
    }

    #[inline(always)]
    fn receiver(&self) -> Step<Object> {
        // SAFETY: the receiver is the first of the arguments.
        self.non_null(unsafe { *self.slot(self.word.a()) })
    }

    /// A selection that is not cached is left to the runtime, with the whole call.
    #[inline(always)]
    fn select(&self, method: MethodRef) -> Step<MethodRef> {
        let (class, arguments) = (Class::of(self.receiver()?), self.slot(self.word.a()));
        if let Some(selected) = class.cached_selection(method).or_else(|| select::try_select(&class, method)) {
            return Ok(selected);
        }
        // SAFETY: the arguments are at the frame's top, and this is the receiver's class.
        Err(self.delegate(arguments, |thread| unsafe { invoke::select_and_enter(thread, &class, method, arguments) }))
    }

    #[inline(always)]
    pub fn invoke_static(&mut self) -> Step {
        self.call(self.linked_method())
    }

    #[inline(always)]
    pub fn invoke_direct(&mut self) -> Step {
        self.receiver()?;
        self.call(self.linked_method())
    }

    #[inline(always)]
    pub fn invoke_virtual(&mut self) -> Step {
        // SAFETY: the receiver is of the class whose table has this offset.
        let method = unsafe { Class::of(self.receiver()?).virtual_method(self.word.b()) };
        self.call(method)
    }

    #[inline(always)]
    pub fn invoke_interface(&mut self) -> Step {
        self.call(self.select(self.linked_method())?)
    }

    #[inline(always)]
    pub fn invoke_linked(&mut self) -> Step {
        // SAFETY: the instruction is linked to a call of its class's owner.
        let call = unsafe { Meta::<Call>::at(self.word.b()) };
        let mut method = call.method;
        if call.has_receiver {
            let class = Class::of(self.receiver()?);
            if call.receiver_check.is_some_and(|interface| !class.is_subtype_of(&interface)) {
                return Err(self.throw(|thread| call.failed_receiver_check(thread, &class)));
            }
            if call.dispatch != Dispatch::Direct {
                method = self.select(method)?;
            }
        }
        if let Some(slot) = call.appendix {
            self.push_slots(self.root(slot), 0);
        }
        self.call(method)
    }

    /// `Object.<init>` has nothing to do, unless it must register a finalizer.
    #[inline(always)]
    pub fn init_object(&mut self) -> Step {
        if Class::of(self.non_null(self.peek())?).has_finalizer {
            let (method, this) = (self.linked_method(), self.slot(1));
            // SAFETY: the one argument is at the frame's top, and is not null.
            return Err(self.delegate(this, |thread| unsafe { invoke::enter(thread, method, this) }));
        }
        self.drop_slots(1);
        self.go(1)
    }

    /// Makes the caller the newest frame, still at its call.
    #[inline(always)]
    pub fn return_void(&mut self) {
        // SAFETY: every frame has a caller, which wrote its registers back before the call.
        unsafe {
            self.frame = (*self.frame).caller;
            (self.pc, self.sp, self.locals) = ((*self.frame).pc, (*self.frame).top, (*self.frame).locals);
        }
        self.thread.stack.frame.set(self.frame);
    }

    #[inline(always)]
    pub fn return_value<T: Operand>(&mut self, result: T) {
        self.return_void();
        self.push(result);
    }

    /// A boolean, byte, char or short is cut down to its type (JVMS 6.5, `ireturn`).
    #[inline(always)]
    pub fn return_narrow(&mut self) {
        // SAFETY: the decoder chooses this instruction by the method's result.
        let result_type = unsafe { self.method().info.signature.result.unwrap_unchecked() };
        self.return_value(narrow(result_type, self.peek::<Bits>()));
    }
}
