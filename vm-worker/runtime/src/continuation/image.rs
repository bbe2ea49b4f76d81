//! A continuation's frozen frames, in the two arrays of its `StackChunk`.
//!
//! | array | holds |
//! | --- | --- |
//! | `long[]` | the [`Header`]; a [`Blocked`], unless it has yielded; each [`Run`]; the offset of each reference; the interpreter's stack; the frames of each run |
//! | `Object[]` | the references; then what keeps the frames' classes loaded and their code in the cache |
//!
//! To the collector they are plain arrays. The references among the words are stale, and are replaced on the way back.

use std::num::NonZeroU32;

use vm_classfile::Kind;
use vm_heap::{Object, Slot, layout, reference_size};

use crate::arch::runs::Saves;
use crate::arch::{FramePointer, runs};
use crate::library::continuations::{CHUNK_IS_FULL, CHUNK_REFERENCES, CHUNK_WORDS, TAIL};
use crate::stack::frame::Frame;
use crate::thread::monitor::Blocked;
use crate::{Handle, Thread};

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub suspension: Suspension,
    /// A virtual thread's, if it may hold monitors.
    pub lock_token: Option<NonZeroU32>,
    /// How many safepoints there had been. Code becomes invalid only at one.
    pub safepoints: u64,
    pub interpreted: Segment,
    /// The offset of the newest frame in the interpreter's stack.
    pub newest_frame: u32,
    /// How much of the interpreter's stack the frames may come to use.
    pub interpreter_room: u32,
    /// Oldest first.
    pub run_count: u32,
    pub reference_count: u32,
}

/// A stretch of one stack.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    /// Where it was.
    pub address: usize,
    pub size: u32,
    /// In bytes, from the end of the offsets.
    pub position: u32,
    pub first_reference: u32,
    pub reference_count: u32,
}

/// Compiled frames that called each other directly.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub frames: Segment,
    pub saves: Saves,
    /// The offset of the boundary that the run has called, in the interpreter's stack. Zero if it has called none.
    pub callee: u32,
    /// Of the oldest frame's method.
    pub result: Option<Kind>,
    pub is_osr: bool,
}

/// The addresses of a chunk's arrays, which are good until the next safepoint.
pub(super) struct Image {
    pub header: Header,
    pub chunk: Handle,
    words: usize,
    references: Object,
}

impl Header {
    const BLOCKED_AT: usize = size_of::<Header>();

    fn runs_at(&self) -> usize {
        Header::BLOCKED_AT + if self.suspension == Suspension::Yield { 0 } else { size_of::<Blocked>() }
    }

    fn offsets_at(&self) -> usize {
        self.runs_at() + self.run_count as usize * size_of::<Run>()
    }

    pub fn frames_at(&self) -> usize {
        (self.offsets_at() + self.reference_count as usize * size_of::<u32>()).next_multiple_of(size_of::<u64>())
    }
}

impl Image {
    /// `None` unless the continuation has frozen frames.
    pub fn of(thread: &Thread, continuation: Handle) -> Option<Image> {
        let chunk = continuation.get_reference(thread, &TAIL).filter(|chunk| chunk.get::<i32>(&CHUNK_IS_FULL) != 0)?;
        let (words, references) = arrays(thread, chunk);
        // SAFETY: a full chunk's words start with a header.
        Some(Image { header: unsafe { *(words as *const Header) }, chunk, words, references })
    }

    /// # Safety
    /// The chunk's arrays have room for what the header says, and the caller writes all of that before a safepoint.
    pub unsafe fn begin(thread: &Thread, chunk: Handle, header: Header, blocked: Option<Blocked>) -> Image {
        assert_eq!(blocked.is_none(), header.suspension == Suspension::Yield, "all but a yield wait for a monitor");
        let (words, references) = arrays(thread, chunk);
        // SAFETY: the words start with room for the header, and for a `Blocked` unless it is a yield.
        unsafe {
            *(words as *mut Header) = header;
            if let Some(blocked) = blocked {
                *((words + Header::BLOCKED_AT) as *mut Blocked) = blocked;
            }
        }
        chunk.set(&CHUNK_IS_FULL, 1_i32);
        Image { header, chunk, words, references }
    }

    pub fn blocked(&self) -> Option<Blocked> {
        let place = (self.words + Header::BLOCKED_AT) as *const Blocked;
        // SAFETY: `begin` wrote it there.
        (self.header.suspension != Suspension::Yield).then(|| unsafe { *place })
    }

    pub fn run_at(&self, index: u32) -> *mut Run {
        debug_assert!(index < self.header.run_count);
        ((self.words + self.header.runs_at()) as *mut Run).wrapping_add(index as usize)
    }

    fn offset_at(&self, index: u32) -> *mut u32 {
        ((self.words + self.header.offsets_at()) as *mut u32).wrapping_add(index as usize)
    }

    fn bytes_of(&self, segment: &Segment) -> *mut u8 {
        (self.words + self.header.frames_at() + segment.position as usize) as *mut u8
    }

    pub fn reference_at(&self, index: usize) -> Slot {
        assert!(index < self.references.array_length());
        // SAFETY: the array has this element.
        unsafe { self.references.slot(layout::ARRAY_BASE + index * reference_size()) }
    }

    /// Call after setting that many references.
    pub fn note_stores(&self, thread: &Thread, count: usize) {
        let start = self.references.address() + layout::ARRAY_BASE;
        thread.mutator.write_barrier_for_elements(self.references, start..start + count * reference_size());
    }

    /// # Safety
    /// The segment is live on this thread's stack, and the slots are its references.
    pub unsafe fn store(&self, segment: &Segment, slots: &[Slot]) {
        // SAFETY: `begin` was given arrays with room for this segment and its references.
        unsafe {
            self.bytes_of(segment).copy_from_nonoverlapping(segment.address as *const u8, segment.size as usize);
            for (index, slot) in (segment.first_reference..).zip(slots) {
                *self.offset_at(index) = (slot.address() - segment.address) as u32;
                self.reference_at(index as usize).set(slot.get());
            }
        }
    }

    /// Returns how far the segment has moved.
    ///
    /// # Safety
    /// The segment is this image's, and its size fits at `address`.
    unsafe fn load(&self, segment: &Segment, address: usize) -> isize {
        // SAFETY: the segment fits at the address, and each offset lies inside it.
        unsafe {
            (address as *mut u8).copy_from_nonoverlapping(self.bytes_of(segment), segment.size as usize);
            for index in segment.first_reference..segment.first_reference + segment.reference_count {
                let object = self.reference_at(index as usize).get();
                *((address + *self.offset_at(index) as usize) as *mut usize) = Object::bits(object);
            }
        }
        address.wrapping_sub(segment.address) as isize
    }

    /// Copies the interpreter's frames to `base`, as callees of `caller`. Returns the newest.
    ///
    /// # Safety
    /// They fit there.
    pub unsafe fn load_interpreted(&self, base: usize, caller: *mut Frame) -> *mut Frame {
        let newest = (base + self.header.newest_frame as usize) as *mut Frame;
        // SAFETY: the copy is whole, and its oldest frame is the boundary at the segment's start.
        unsafe { Frame::relink(newest, base as *mut Frame, self.load(&self.header.interpreted, base), caller) };
        newest
    }

    /// Copies a run to `address`, and tells its callee. Returns the frame of the stub that it has called.
    ///
    /// # Safety
    /// It fits there, and the interpreter's frames have been loaded at `base`.
    pub unsafe fn load_run(&self, run: &Run, address: usize, base: usize) -> FramePointer {
        // SAFETY: the run fits at the address, and `callee` is the offset of a boundary from `base`.
        unsafe {
            let distance = self.load(&run.frames, address);
            let stub = runs::relink(address..address + run.frames.size as usize, run.saves, distance);
            if run.callee != 0 {
                (*((base + run.callee as usize) as *mut Frame)).set_earlier_exit_frame(stub.0);
            }
            stub
        }
    }

    /// The arrays stay with the chunk for the next yield, and must keep nothing alive until then.
    pub fn clear(&self) {
        self.chunk.set(&CHUNK_IS_FULL, 0_i32);
        let slots = (0..self.references.array_length()).map(|index| self.reference_at(index));
        for slot in slots.take_while(|slot| slot.get().is_some()) {
            slot.set(None);
        }
    }
}

fn arrays(thread: &Thread, chunk: Handle) -> (usize, Object) {
    let array = |field| chunk.get_reference(thread, field).expect("a chunk in use has its arrays").object();
    thread.scope(|| (array(&CHUNK_WORDS).address() + layout::ARRAY_BASE, array(&CHUNK_REFERENCES)))
}

/// Where frozen frames go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Suspension {
    /// In the caller of `Continuation.doYield`.
    Yield,
    /// In the native frame of `Object.wait`.
    Wait,
    /// At an interpreted `monitorenter`.
    MonitorEnter,
    /// At the start of an interpreted synchronized method.
    MethodEntry,
    /// In the slow call by which compiled code enters a monitor.
    CompiledEnter,
}
