//! Deoptimization: turns a compiled frame into interpreter frames.
//!
//! The interpreter runs on top of the compiled frame, which then only returns. OSR code returns first instead, and the
//! interpreter that entered it resumes the frames: a loop may go in and out any number of times.

use vm_classfile::{Bci, Kind};
use vm_compiler::abi::EXIT_BUFFER_SLOTS;
use vm_compiler::level::Level;
use vm_compiler::output::{Exit, ExitFrame, ExitValue, Form, Resume, VirtualObject};
use vm_heap::Object;

use crate::code::Code;
use crate::interpreter::push::Rebuilt;
use crate::memory::{allocate, boxing};
use crate::stack::frame::Frame;
use crate::thread::monitor;
use crate::tier::retirement;
use crate::{ClassRef, Handle, JavaResult, Meta, Thread, events, interpreter};

pub(super) fn buffered(thread: &Thread, index: u16) -> u64 {
    assert!(usize::from(index) < EXIT_BUFFER_SLOTS);
    // SAFETY: the index is inside the buffer.
    unsafe { *thread.exit_buffer.add(index.into()) }
}

/// An exit's values, with every object in a handle.
struct Values<'a> {
    thread: &'a Thread,
    /// By index in the exit buffer.
    references: Vec<Option<Handle>>,
    objects: Vec<Handle>,
}

/// With an exception pending, the innermost frame's operands are not valid.
fn live_stack<'a>(thread: &Thread, exit: &Exit, frame: &'a ExitFrame) -> &'a [ExitValue] {
    let is_innermost = exit.frames.last().is_some_and(|last| std::ptr::eq(last, frame));
    if is_innermost && thread.check_exception().is_err() { &[] } else { &frame.stack }
}

impl Values<'_> {
    fn secure<'a>(thread: &'a Thread, exit: &Exit) -> Values<'a> {
        let in_frames = (exit.frames.iter()).flat_map(|frame| {
            frame.locals.iter().chain(live_stack(thread, exit, frame)).chain(&frame.lock).chain(&frame.monitors)
        });
        let in_objects = exit.objects.iter().flat_map(|object| object.fields.iter().map(|(_, _, value)| value));
        let mut references = Vec::new();
        for value in in_frames.chain(in_objects) {
            if let ExitValue::Buffered(index, Kind::Reference) = *value {
                references.resize(references.len().max(usize::from(index) + 1), None);
                // SAFETY: compiled code has just stored a reference there.
                let object = unsafe { Object::from_bits(buffered(thread, index) as usize) };
                references[usize::from(index)] = object.map(|object| thread.handle(object));
            }
        }
        Values { thread, references, objects: Vec::new() }
    }

    fn materialize(&mut self, objects: &[VirtualObject]) -> JavaResult<()> {
        for object in objects {
            // SAFETY: the compiler got the id from a live class.
            let class: ClassRef = unsafe { Meta::at(object.class.0) };
            self.objects.push(match object.form {
                Form::Instance => allocate::instance(self.thread, &class)?,
                Form::Array(length) => allocate::array(self.thread, &class, length as i32)?,
                Form::Box => {
                    let (_, basic_type, content) = object.fields[0];
                    match boxing::cached(self.thread, basic_type, self.bits(content)) {
                        // Its content is stored again below, which changes nothing.
                        Some(shared) => shared,
                        None => allocate::instance(self.thread, &class)?,
                    }
                }
            });
        }
        for (object, handle) in objects.iter().zip(&self.objects) {
            for &(offset, basic_type, value) in &object.fields {
                // SAFETY: the compiler took the offsets and types from the object's class.
                unsafe { self.thread.store_bits(handle.object(), offset as usize, basic_type, self.bits(value)) };
            }
            for _ in 0..object.locks {
                monitor::enter(self.thread, *handle);
            }
        }
        Ok(())
    }

    /// An object that could not be materialized is null.
    fn bits(&self, value: ExitValue) -> u64 {
        let address = |handle: Option<Handle>| Object::bits(handle.map(Handle::object)) as u64;
        match value {
            ExitValue::Dead => 0,
            ExitValue::Bits(bits) => bits,
            ExitValue::Buffered(index, Kind::Reference) => address(self.references[usize::from(index)]),
            ExitValue::Buffered(index, _) => buffered(self.thread, index),
            // SAFETY: the code keeps its root slots.
            ExitValue::Root(slot) => unsafe { *(slot as usize as *const u64) },
            ExitValue::Virtual(index) => address(self.objects.get(usize::from(index)).copied()),
        }
    }

    /// # Safety
    /// The thread's newest interpreter frame waits in a call.
    unsafe fn rebuild_frames(&self, exit: &Exit) {
        let bits = |values: &[ExitValue]| values.iter().map(|&value| self.bits(value)).collect::<Vec<u64>>();
        let is_done = exit.resume == Resume::After && self.thread.check_exception().is_ok();
        for (index, frame) in exit.frames.iter().enumerate() {
            let state = Rebuilt {
                // SAFETY: the compiler got the id from a live method.
                method: unsafe { Meta::at(frame.method.0) },
                bci: frame.bci as Bci,
                is_done: is_done && index + 1 == exit.frames.len(),
                locals: &bits(&frame.locals),
                stack: &bits(live_stack(self.thread, exit, frame)),
                lock: frame.lock.map_or(0, |lock| self.bits(lock)),
            };
            // SAFETY: the exit describes the frame, and its caller is the one rebuilt just before.
            unsafe { Frame::rebuild(self.thread, &state) }.expect("code that was compiled can be decoded");
        }
    }

    /// With no room for the removed objects the frames cannot go on, so they end by the `OutOfMemoryError`. No handler
    /// of theirs runs, so what they have locked is released here.
    fn abandon_frames(&self, exit: &Exit) {
        for frame in &exit.frames {
            let own = if frame.is_lock_elided { None } else { frame.lock };
            // A removed object has not been locked yet.
            let taken = own.iter().chain(&frame.monitors).filter(|lock| !matches!(lock, ExitValue::Virtual(_)));
            for &lock in taken {
                let was_held = monitor::try_exit(self.thread, self.locked_object(lock));
                debug_assert!(was_held, "a frame holds the monitors that its state lists");
            }
        }
    }

    /// Takes the locks that inlined synchronized methods have left to their callers.
    fn take_elided_locks(&self, exit: &Exit) {
        for lock in exit.frames.iter().filter(|frame| frame.is_lock_elided).filter_map(|frame| frame.lock) {
            monitor::enter(self.thread, self.thread.handle(self.locked_object(lock)));
        }
    }

    /// An exception may be about a monitor that C code has taken from the frame.
    fn holds_monitors(&self, exit: &Exit) -> bool {
        let mut monitors = exit.frames.iter().flat_map(|frame| frame.lock.iter().chain(&frame.monitors));
        self.thread.check_exception().is_err()
            || monitors.all(|&lock| monitor::is_held(self.thread, self.locked_object(lock)))
    }

    fn locked_object(&self, lock: ExitValue) -> Object {
        // SAFETY: the graph's verifier checks that a lock is a reference, and `bits` gives its present address.
        unsafe { Object::from_bits(self.bits(lock) as usize) }.expect("null cannot be locked")
    }
}

/// Finishes the newest frame, which has taken this exit of `code`. Returns the bits of its result.
pub(super) fn leave(thread: &Thread, code: &Code, exit_index: usize) -> u64 {
    let exit = &code.exits[exit_index];
    if code.level == Level::Optimized {
        for listener in events::DEOPTIMIZED.listeners() {
            listener(thread, code, exit);
        }
    }
    retirement::exit_taken(code, exit, thread.check_exception().is_err());
    let mark = thread.handles.mark();
    let mut values = Values::secure(thread, exit);
    if values.materialize(&exit.objects).is_err() {
        values.abandon_frames(exit);
        return 0;
    }
    values.take_elided_locks(exit);
    debug_assert!(values.holds_monitors(exit), "the frames of {} hold what their states list", code.method);
    // SAFETY: an interpreter frame has called OSR code, and a boundary stands for any other caller. The handles are not
    // used once the frames hold their objects.
    unsafe {
        if code.osr_bci.is_none() {
            return interpreter::activate(thread, |_| {
                values.rebuild_frames(exit);
                thread.handles.release(mark);
            });
        }
        let caller = thread.stack.frame.get();
        values.rebuild_frames(exit);
        thread.stack.resume_frame.set(thread.stack.frame.replace(caller));
    }
    0
}
