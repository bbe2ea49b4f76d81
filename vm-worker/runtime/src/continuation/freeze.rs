//! Copies the innermost continuation's frames to the heap.
//!
//! All that can fail or collect comes first: one walk of the frames, then the allocation. So a thread can join a
//! monitor's queue in between, and be sure that it will unmount.

use std::cell::Cell;
use std::num::NonZeroU32;

use vm_classfile::BasicType;
use vm_compiler::output::Role;
use vm_heap::Slot;

use super::image::{Header, Image, Run, Segment};
use super::{Pin, Suspension};
use crate::arch::runs::Saves;
use crate::arch::{FramePointer, runs};
use crate::code::Code;
use crate::continuation::pinning;
use crate::library::continuations::{CHUNK_REFERENCES, CHUNK_WORDS, STACK_CHUNK, TAIL};
use crate::library::{KnownField, class};
use crate::memory::allocate;
use crate::stack::CompiledFrame;
use crate::stack::frame::Frame;
use crate::thread::java_stack::{Mount, Unmounting};
use crate::thread::lock_token::FreeToken;
use crate::thread::monitor::Blocked;
use crate::thread::safepoint;
use crate::{Class, Handle, JavaResult, Thread, Thrown};

/// An array is used again unless it is this many times longer than needed.
const MOST_WASTE: usize = 4;

thread_local! {
    /// A carrier keeps the vectors from one yield to the next.
    static SPARE_SURVEY: Cell<Option<Box<Survey>>> = const { Cell::new(None) };
}

/// What the walk has found.
#[derive(Default)]
struct Survey {
    /// Newest first, each with its stub and its oldest frame.
    runs: Vec<(Run, FramePointer, FramePointer)>,
    compiled_slots: Vec<Slot>,
    interpreted_slots: Vec<Slot>,
    /// What keeps the frames' classes and code alive.
    keepers: Vec<Handle>,
    /// In bytes.
    compiled_size: usize,
    interpreter_end: usize,
    may_hold_monitors: bool,
}

/// A continuation that is ready to be frozen. Its frames must stay as they are, and its handles must live.
pub(crate) struct Freezer<'a> {
    thread: &'a Thread,
    survey: Box<Survey>,
    header: Header,
    chunk: Handle,
    continuation: Handle,
}

impl<'a> Freezer<'a> {
    /// Throws if the heap has no room.
    pub(super) fn new(thread: &'a Thread, suspension: Suspension) -> JavaResult<Result<Freezer<'a>, Pin>> {
        let mount = *thread.stack.mounts.borrow().last().expect("the library yields only inside a continuation");
        if let Some(pin) = mount.pin(thread, None) {
            return Ok(Err(pin));
        }
        let mut newest = thread.stack.frame.get();
        if suspension == Suspension::Yield {
            // SAFETY: the newest frame is that of `doYield`, which is not needed again.
            newest = unsafe { (*newest).caller };
        }
        let mut survey = SPARE_SURVEY.take().unwrap_or_default();
        // SAFETY: the frames are this thread's, and nothing pins them.
        let interpreted = unsafe { survey.walk(thread, &mount, newest)? };

        let mut lock_token = None;
        if survey.may_hold_monitors {
            if mount.is_virtual_thread && pinning::unmounts_with_monitors() {
                if !FreeToken::can_be_kept() {
                    return Ok(Err(Pin::Monitor));
                }
                lock_token = NonZeroU32::new(thread.lock_token());
            } else if mount.is_pinned_by_monitors(thread) {
                return Ok(Err(Pin::Monitor));
            }
        }
        let header = Header {
            suspension,
            lock_token,
            safepoints: 0,
            interpreted,
            newest_frame: (newest as usize - interpreted.address) as u32,
            interpreter_room: (survey.interpreter_end - interpreted.address) as u32,
            run_count: survey.runs.len() as u32,
            reference_count: (survey.compiled_slots.len() + survey.interpreted_slots.len()) as u32,
        };
        let words = (header.frames_at() + survey.compiled_size + interpreted.size as usize) / size_of::<u64>();
        let chunk =
            make_room(thread, mount.continuation, words, header.reference_count as usize + survey.keepers.len())?;
        Ok(Ok(Freezer { thread, survey, header, chunk, continuation: mount.continuation }))
    }

    /// For a virtual thread that is about to block on a monitor, where nothing may be thrown.
    pub fn for_preemption(thread: &'a Thread, suspension: Suspension) -> Result<Freezer<'a>, Pin> {
        if !thread.stack.mounts.borrow().last().is_some_and(|mount| mount.is_virtual_thread) {
            return Err(Pin::Native);
        }
        Freezer::new(thread, suspension).unwrap_or_else(|_| {
            thread.take_exception();
            Err(Pin::Exception)
        })
    }

    /// There is no safepoint. The caller fails with the result, and so does every frame up to `enterSpecial`.
    pub fn freeze(self, blocked: Option<Blocked>) -> Thrown {
        let Freezer { thread, survey, mut header, chunk, continuation } = self;
        header.safepoints = safepoint::count();
        // SAFETY: `new` has surveyed these frames, and has made room for them. The skipped frames are never resumed.
        unsafe {
            let image = Image::begin(thread, chunk, header, blocked);
            image.store(&header.interpreted, &survey.interpreted_slots);
            for (index, (run, stub, oldest)) in (0..).zip(survey.runs.iter().rev()) {
                *image.run_at(index) = *run;
                let slots = &survey.compiled_slots[run.frames.first_reference as usize..];
                image.store(&run.frames, &slots[..run.frames.reference_count as usize]);
                runs::skip(*stub, *oldest);
            }
            for (index, keeper) in (header.reference_count as usize..).zip(&survey.keepers) {
                image.reference_at(index).set(Some(keeper.object()));
            }
            image.note_stores(thread, header.reference_count as usize + survey.keepers.len());
        }
        SPARE_SURVEY.set(Some(survey));
        thread.stack.unmounting.set(Some(Unmounting { keeps_token: header.lock_token.is_some() }));
        // Any object will do, since no handler sees it.
        thread.stack.pending_exception.set(Some(continuation.object()));
        thread.check_exception().expect_err("it has just been set")
    }
}

impl Survey {
    /// Returns the segment of the interpreter's stack.
    ///
    /// # Safety
    /// The mount is the thread's innermost and is not pinned, and `newest` is a frame above it.
    unsafe fn walk(&mut self, thread: &Thread, mount: &Mount, newest: *mut Frame) -> JavaResult<Segment> {
        self.runs.clear();
        self.compiled_slots.clear();
        self.interpreted_slots.clear();
        self.keepers.clear();
        (self.compiled_size, self.interpreter_end, self.may_hold_monitors) = (0, 0, false);
        // SAFETY: the frames down to the mount are live, and each boundary but the oldest was called by compiled code.
        unsafe {
            let base = (*mount.entry).end_of_operands();
            if thread.stack.exit_frame.get() != 0 {
                self.add_run(thread, FramePointer(thread.stack.exit_frame.get()), Saves::AllRegisters, 0)?;
            }
            let mut next = newest;
            while next != mount.entry {
                let frame = &*next;
                self.interpreter_end = self.interpreter_end.max(frame.end_of_room());
                if let Some(method) = frame.method {
                    frame.collect_roots(&mut self.interpreted_slots);
                    self.may_hold_monitors |= frame.may_hold_monitors();
                    if !method.holder.owner.is_permanent() {
                        self.keep(method.holder.java_class(thread));
                    }
                } else if frame.caller != mount.entry {
                    let callee = (next as usize - base) as u32;
                    self.add_run(thread, FramePointer(frame.earlier_exit_frame()), Saves::CalleeSaved, callee)?;
                }
                next = frame.caller;
            }
            self.interpreted_slots.retain(|slot| slot.get().is_some());
            Ok(Segment {
                address: base,
                size: ((*newest).end_of_operands() - base) as u32,
                position: self.compiled_size as u32,
                first_reference: self.compiled_slots.len() as u32,
                reference_count: self.interpreted_slots.len() as u32,
            })
        }
    }

    /// # Safety
    /// `stub` is a live frame that compiled code has called.
    unsafe fn add_run(&mut self, thread: &Thread, stub: FramePointer, saves: Saves, callee: u32) -> JavaResult<()> {
        assert!(stub.0 != 0, "a boundary that no compiled code has called is a runtime call, and pins");
        let first_reference = self.compiled_slots.len();
        // SAFETY: the stub and its callers are live frames, which keep their code alive.
        let (oldest, entry) = unsafe {
            let mut frame = CompiledFrame::caller_of(stub).expect("compiled code has called the stub");
            loop {
                self.compiled_slots.extend(frame.references().filter(|slot| slot.get().is_some()));
                self.may_hold_monitors |= frame.site.values.iter().any(|value| value.role == Role::Monitor);
                self.keep(keeper_of(thread, frame.code)?);
                match CompiledFrame::caller_of(frame.pointer) {
                    Some(caller) => frame = caller,
                    None => break (frame, frame.pointer.caller().0),
                }
            }
        };
        let extent = runs::extent(stub, saves, entry);
        let frames = Segment {
            address: extent.start,
            size: extent.len() as u32,
            position: self.compiled_size as u32,
            first_reference: first_reference as u32,
            reference_count: (self.compiled_slots.len() - first_reference) as u32,
        };
        self.compiled_size += extent.len();
        let (result, is_osr) = (oldest.code.method.result_kind(), oldest.code.osr_bci.is_some());
        self.runs.push((Run { frames, saves, callee, result, is_osr }, stub, oldest.pointer));
        Ok(())
    }

    fn keep(&mut self, keeper: Handle) {
        if self.keepers.last() != Some(&keeper) {
            self.keepers.push(keeper);
        }
    }
}

/// An array of the code's constants. The code is not freed while that lives.
fn keeper_of(thread: &Thread, code: &Code) -> JavaResult<Handle> {
    if let Some(keeper) = code.keeper() {
        return Ok(thread.handle(keeper));
    }
    let constants: Vec<Slot> = code.constant_slots().collect();
    let keeper =
        allocate::array_of(thread, &class::OBJECT, constants, |slot| Ok(slot.get().map(|it| thread.handle(it))))?;
    Ok(thread.handle(code.offer_keeper(keeper.object())))
}

/// Returns the continuation's chunk.
fn make_room(thread: &Thread, continuation: Handle, words: usize, references: usize) -> JavaResult<Handle> {
    let chunk = match continuation.get_reference(thread, &TAIL) {
        Some(chunk) => chunk,
        None => allocate::instance(thread, &*STACK_CHUNK.load(thread)?)?,
    };
    let lacks = |field: &KnownField, needed: usize| {
        chunk.get_reference(thread, field).is_none_or(|array| !(needed..=needed * MOST_WASTE).contains(&array.length()))
    };
    if lacks(&CHUNK_WORDS, words) {
        let array = allocate::array(thread, &Class::primitive_array(BasicType::Long), words as i32)?;
        chunk.set_reference(thread, &CHUNK_WORDS, array);
    }
    if lacks(&CHUNK_REFERENCES, references) {
        let array = allocate::array(thread, &*class::OBJECT.array_class(thread)?, references as i32)?;
        chunk.set_reference(thread, &CHUNK_REFERENCES, array);
    }
    continuation.set_reference(thread, &TAIL, chunk);
    Ok(chunk)
}
