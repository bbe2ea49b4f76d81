//! Walks a thread's Java frames, newest first.
//!
//! Interpreted and native frames are chained on the interpreter's stack, and compiled ones by their frame pointers.
//! `JavaStack::exit_frame` is not zero exactly when the newest frame is compiled. Each entry into the interpreter or into
//! compiled code saves the value that it found, which puts the two chains in order.
//!
//! A walk covers a [`Span`]. That of a `&Thread` has the frames of its current Java thread, which may be a virtual one.

mod compiled;
pub(crate) mod frame;
mod java_frame;
pub mod live;
pub mod locks;
pub(crate) mod memory;
pub(crate) mod overflow;
pub(crate) mod roots;
mod span;
pub mod trace;
pub mod verify;

use std::marker::PhantomData;

pub(crate) use compiled::CompiledFrame;
pub use java_frame::JavaFrame;
use rustc_hash::FxHashSet;
pub use span::Span;
use vm_compiler::level::Level;

use crate::arch::FramePointer;
use crate::stack::frame::Frame;
use crate::{Handle, MethodRef, Thread, flags};

#[derive(Clone, Copy)]
pub(crate) enum PhysicalFrame<'a> {
    Interpreted(&'a Frame),
    Compiled(CompiledFrame<'a>),
}

pub(crate) struct PhysicalFrames<'a> {
    /// The frame that the next compiled one has called, or zero if an interpreted one is next.
    callee: usize,
    interpreted: *const Frame,
    end: *const Frame,
    thread: PhantomData<&'a Thread>,
}

pub(crate) fn physical_frames<'a>(span: impl Into<Span<'a>>) -> PhysicalFrames<'a> {
    let Span { exit_frame, newest, end, .. } = span.into();
    PhysicalFrames { callee: exit_frame, interpreted: newest, end, thread: PhantomData }
}

impl<'a> Iterator for PhysicalFrames<'a> {
    type Item = PhysicalFrame<'a>;

    fn next(&mut self) -> Option<PhysicalFrame<'a>> {
        // SAFETY: the frames are live while the thread stays in the runtime, and they keep their code alive.
        unsafe {
            loop {
                if self.callee != 0 {
                    if let Some(frame) = CompiledFrame::caller_of(FramePointer(self.callee)) {
                        self.callee = frame.pointer.0;
                        return Some(PhysicalFrame::Compiled(frame));
                    }
                    self.callee = FramePointer(self.callee).caller().0.earlier_exit_frame();
                    continue;
                }
                if self.interpreted == self.end {
                    return None;
                }
                let frame = &*self.interpreted;
                self.interpreted = frame.caller;
                match frame.method {
                    Some(_) => return Some(PhysicalFrame::Interpreted(frame)),
                    None => self.callee = frame.earlier_exit_frame(),
                }
            }
        }
    }
}

/// All that the carrier has.
pub(crate) fn compiled_frames(thread: &Thread) -> impl Iterator<Item = CompiledFrame<'_>> {
    physical_frames(Span::whole(thread)).filter_map(|frame| match frame {
        PhysicalFrame::Compiled(frame) => Some(frame),
        PhysicalFrame::Interpreted(_) => None,
    })
}

/// Inlined frames are included, and so are hidden ones.
pub fn frames<'a>(span: impl Into<Span<'a>>) -> impl Iterator<Item = JavaFrame> {
    physical_frames(span).flat_map(|physical| {
        let (interpreted, compiled) = match physical {
            PhysicalFrame::Interpreted(frame) => (
                Some(JavaFrame {
                    method: frame.method(),
                    bci: frame.bci(),
                    level: Level::Interpreted,
                    is_inlined: false,
                }),
                None,
            ),
            PhysicalFrame::Compiled(frame) => (None, Some(frame.java_frames())),
        };
        interpreted.into_iter().chain(compiled.into_iter().flatten())
    })
}

/// The newest frames of a stopped thread. It may leave them once it runs, so `reader`'s handles keep their classes loaded.
pub fn copy_frames<'a>(reader: &Thread, stopped: impl Into<Span<'a>>, max_depth: usize) -> Vec<JavaFrame> {
    let copied: Vec<JavaFrame> = frames(stopped).take(max_depth).collect();
    let mut owners = FxHashSet::default();
    for class in copied.iter().map(|frame| frame.method.holder).filter(|class| owners.insert(class.owner)) {
        class.java_class(reader);
    }
    copied
}

/// The object in a local variable of the thread's newest interpreted frame of the method.
pub fn local_object(thread: &Thread, method: MethodRef, slot: u16) -> Option<Handle> {
    let frame = physical_frames(thread).find_map(|physical| match physical {
        PhysicalFrame::Interpreted(frame) if frame.method() == method => Some(frame),
        _ => None,
    })?;
    frame.objects_in(&[slot]).first().map(|&object| thread.handle(object))
}

/// `-XX:+DeoptimizeALot`: now and then, makes the thread's newest compiled frames leave. There is no safepoint.
#[inline]
pub(crate) fn deoptimize_at_random(thread: &Thread) {
    const FRAMES: usize = 8;
    if flags::DEOPTIMIZE_A_LOT.get()
        && thread.next_random().is_multiple_of(flags::DEOPTIMIZE_A_LOT_INTERVAL.get() as u64)
    {
        for frame in compiled_frames(thread).take(FRAMES) {
            frame.ask_to_leave();
        }
    }
}
