//! A frame of compiled code that waits in a call, and what its site says that it holds.

use vm_classfile::Bci;
use vm_compiler::abi::LEAVE;
use vm_compiler::output::{FrameValue, Location, Role, Site};
use vm_heap::{Object, Slot};

use super::JavaFrame;
use crate::arch::FramePointer;
use crate::code::Code;
use crate::{ClassRef, Meta};

/// It is good until its thread goes on, which is what makes its words safe to read and write.
#[derive(Clone, Copy)]
pub(crate) struct CompiledFrame<'a> {
    pub code: &'a Code,
    pub site: &'a Site,
    pub pointer: FramePointer,
}

impl<'a> CompiledFrame<'a> {
    /// `None` if the caller is not compiled code.
    ///
    /// # Safety
    /// The frame is live, and its caller waits for it in a call that may collect.
    #[inline]
    pub unsafe fn caller_of(callee: FramePointer) -> Option<CompiledFrame<'a>> {
        // SAFETY: the frame is live.
        let (pointer, return_address) = unsafe { callee.caller() };
        let code = Code::containing(return_address)?;
        Some(CompiledFrame { code, site: code.site(return_address), pointer })
    }

    fn word_at(self, offset: i32) -> *mut u64 {
        self.pointer.0.wrapping_add_signed(offset as isize) as *mut u64
    }

    /// A level 4 frame leaves to the interpreter when it is resumed, and a lower one at its next back edge. Other frames
    /// of the same code stay.
    pub fn ask_to_leave(self) {
        if let Some(offset) = self.code.leave_word {
            // SAFETY: the compiler has reserved this word in each of the code's frames.
            let before = unsafe { self.word_at(offset).replace(LEAVE) };
            debug_assert!(before == 0 || before == LEAVE, "nothing else is kept in the leave word");
        }
    }

    pub fn must_leave(self) -> bool {
        // SAFETY: the code's prologue has cleared this word.
        self.code.leave_word.is_some_and(|offset| unsafe { self.word_at(offset).read() } == LEAVE)
    }

    /// Newest first. There are none once the frame has left to the interpreter.
    pub fn java_frames(self) -> impl Iterator<Item = JavaFrame> + use<'a> {
        let scope_at = move |index: Option<u32>| Some(self.code.scopes[index? as usize]);
        std::iter::successors(scope_at(self.site.scope), move |scope| scope_at(scope.caller)).map(move |scope| {
            JavaFrame {
                // SAFETY: the compiler got the id from a method that the code keeps loaded.
                method: unsafe { Meta::at(scope.method.0) },
                bci: scope.bci as Bci,
                level: self.code.level,
                is_inlined: scope.caller.is_some(),
            }
        })
    }

    pub fn references(self) -> impl Iterator<Item = Slot> + use<'a> {
        // SAFETY: the compiler's map lists the frame's live references.
        self.site.references.iter().map(move |&offset| unsafe { Slot::root(self.word_at(offset) as _) })
    }

    /// Those of the Java frame at this index of [`Self::java_frames`].
    pub(crate) fn values(self, depth: usize) -> impl Iterator<Item = &'a FrameValue> {
        self.site.values.iter().filter(move |value| usize::from(value.depth) == depth)
    }

    /// Oldest first.
    pub(super) fn monitors(self, depth: usize) -> Vec<Object> {
        self.values(depth).filter(|value| value.role == Role::Monitor).filter_map(|value| self.object(value)).collect()
    }

    /// The classes of the objects that it would have locked, had their allocation not been removed. Oldest first.
    pub(super) fn eliminated_monitors(self, depth: usize) -> Vec<ClassRef> {
        let class_of = |value: &FrameValue| match (value.role, value.location) {
            // SAFETY: the compiler got the id from a class that the code keeps loaded.
            (Role::Monitor, Location::Removed(class)) => Some(unsafe { Meta::at(class.0) }),
            _ => None,
        };
        self.values(depth).filter_map(class_of).collect()
    }

    /// The value is one of this frame's own.
    pub(crate) fn bits(self, value: &FrameValue) -> u64 {
        match value.location {
            // SAFETY: the code has stored the value there before its call.
            Location::Frame(offset) => unsafe { self.word_at(offset).read() },
            // SAFETY: the code keeps its root slots.
            Location::Root(slot) => unsafe { *(slot as usize as *const u64) },
            Location::Null | Location::Removed(_) => 0,
        }
    }

    pub(super) fn object(self, value: &FrameValue) -> Option<Object> {
        assert_eq!(value.kind, vm_classfile::Kind::Reference);
        // SAFETY: a reference lies in a slot that collections update.
        unsafe { Object::from_bits(self.bits(value) as usize) }
    }
}
