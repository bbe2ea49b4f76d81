//! A thread's two buffers: one for the VM's events, and one that the library's `EventWriter` fills without a lock.
//! Each goes to the store when it is full.

use std::io;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use vm_runtime::library::recorder::{STRING_GENERATION, STRING_POOL, STYLE, configured, handled};
use vm_runtime::library::{error, field, threads};
use vm_runtime::memory::allocate;
use vm_runtime::memory::mapping::Mapping;
use vm_runtime::thread::{Shared, registry};
use vm_runtime::{Handle, JavaResult, Root, Thread};

use super::settings::LIMITS;
use super::{encoder, output, state, store};

/// The library asks for three bytes for each character, and drops an event of over 256 MiB.
const LARGEST_REQUEST: usize = 1 << 30;

#[derive(Default)]
pub(super) struct Buffers {
    own: Vec<u8>,
    library: Option<(Root, Area)>,
    /// The Java thread that the writer names, if the current chunk has its constant. A carrier has many in turn.
    named_thread: Option<i64>,
}

/// Memory that an `EventWriter` writes to. Its first word is the end of the committed events, which follow.
struct Area {
    memory: Mapping,
    /// The end of what the store has.
    taken: usize,
}

impl Area {
    fn new(capacity: usize) -> io::Result<Area> {
        let mut area = Area { memory: Mapping::anywhere(size_of::<usize>() + capacity)?, taken: 0 };
        area.rewind();
        Ok(area)
    }

    fn start(&self) -> usize {
        self.memory.start() + size_of::<usize>()
    }

    fn capacity(&self) -> usize {
        self.memory.end() - self.start()
    }

    fn committed(&self) -> &AtomicUsize {
        // SAFETY: a mapping is aligned, and this one has room for the word.
        unsafe { AtomicUsize::from_ptr(self.memory.start() as *mut usize) }
    }

    fn rewind(&mut self) {
        self.taken = self.start();
        self.committed().store(self.taken, Relaxed);
    }

    /// What lies before `end` and was not taken yet. The writer has finished with those bytes.
    fn take(&mut self, end: usize) -> &[u8] {
        let (start, end) = (self.taken, end.clamp(self.taken, self.memory.end()));
        self.taken = end;
        // SAFETY: the range is inside the mapping.
        unsafe { std::slice::from_raw_parts(start as *const u8, end - start) }
    }
}

impl Buffers {
    /// An excluded thread's events are dropped.
    fn drain(&mut self, owner: &Shared, complete_until: usize) {
        let of_library = self.library.as_mut().map(|(_, area)| {
            let end = area.committed().load(Acquire).max(complete_until);
            area.take(end)
        });
        if !state(owner).is_excluded.load(Relaxed) {
            [Some(&*self.own), of_library].into_iter().flatten().for_each(store::add);
        }
        self.own.clear();
    }
}

fn usual_capacity() -> usize {
    LIMITS.thread_buffer.load(Relaxed)
}

pub(super) fn append(thread: &Thread, record: &[u8]) {
    let mut buffers = state(thread).buffers.lock();
    if buffers.own.len() + record.len() > usual_capacity() {
        buffers.drain(thread, 0);
    }
    buffers.own.extend(record);
}

/// Moves the thread's committed events to the store. It may go on writing.
pub(super) fn drain(thread: &Shared) {
    state(thread).buffers.lock().drain(thread, 0);
}

pub(super) fn drain_all() {
    registry::all().iter().for_each(|thread| drain(thread));
}

/// Drains every buffer, with the world stopped. An event that the library is writing has keys of the chunk that ends, so its
/// writer is told to begin it again.
pub(super) fn end_chunk(thread: &Thread) {
    for owner in registry::all() {
        let mut buffers = state(&owner).buffers.lock();
        let complete_until = thread.scope(|| {
            let writer = buffers.library.as_ref()?.0.get(thread)?;
            if !STYLE.has_configurations {
                writer.set(&handled::NOTIFIED, 1_u8);
            }
            // A writer that has passed its test of that field has moved this one, but perhaps not committed yet.
            Some(writer.get::<i64>(STYLE.start) as usize)
        });
        buffers.named_thread = None;
        buffers.drain(&owner, complete_until.unwrap_or(0));
    }
}

/// The world is stopped. A writer names its thread without asking.
pub(super) fn begin_chunk(thread: &Thread) {
    // From this the library learns that the keys in its pool of strings are of an earlier chunk.
    if let Some(pool) = STRING_POOL.if_loaded()
        && STYLE.has_configurations
    {
        thread.scope(|| {
            let statics = pool.java_class(thread);
            statics.set(&STRING_GENERATION, statics.get::<i16>(&STRING_GENERATION).wrapping_add(1));
        });
    }
    for owner in registry::all().iter().filter(|owner| state(owner).buffers.lock().library.is_some()) {
        thread.scope(|| owner.current_thread(thread).map(|java_thread| encoder::thread_key(thread, java_thread)));
    }
}

/// The thread emits nothing after this.
pub(crate) fn retire(thread: &Thread) {
    let mut buffers = state(thread).buffers.lock();
    buffers.drain(thread, 0);
    *buffers = Buffers::default();
}

/// The library asks for it before each event.
pub fn writer(thread: &Thread) -> Option<Handle> {
    let mut buffers = state(thread).buffers.lock();
    let writer = buffers.library.as_ref()?.0.get(thread)?;
    let java_thread = thread.current_thread(thread)?;
    let id = java_thread.get::<i64>(&field::THREAD_ID);
    if buffers.named_thread.replace(id) != Some(id) {
        drop(buffers);
        encoder::thread_key(thread, java_thread);
        if STYLE.has_configurations {
            writer.set(&configured::THREAD_ID, id);
        }
        if configured::PINS.is_present() {
            writer.set(&configured::PINS, u8::from(threads::is_virtual(java_thread)));
        }
    }
    if STYLE.has_configurations {
        writer.set(&configured::IS_EXCLUDED, u8::from(super::exclusion::excludes_virtual_thread(thread)));
    }
    Some(writer)
}

pub fn new_writer(thread: &Thread) -> JavaResult<Option<Handle>> {
    let area = Area::new(usual_capacity());
    let area = area.map_err(|cause| thread.throw(&error::OUT_OF_MEMORY, format!("no buffer for events: {cause}")))?;
    let id = thread.non_null(thread.java_thread(thread))?.get::<i64>(&field::THREAD_ID);
    let [start, end, word] = [area.start(), area.memory.end(), area.memory.start()].map(|at| at as i64);
    // Whatever loads a class comes first, since `writer` must not.
    configured::PINS.is_present();
    let made = if STYLE.has_configurations {
        let made = allocate::instantiate(thread, &*configured::WRITER.load(thread)?)?;
        for (field, value) in [(STYLE.start, start), (STYLE.position, start), (STYLE.end, end)] {
            made.set(field, value);
        }
        made.set(STYLE.valid, 1_u8);
        made
    } else {
        let made = handled::INIT.construct(thread, &[start.into(), end.into(), word.into(), id.into(), true.into()])?;
        // This makes it empty the library's pool of strings, which may hold keys of an earlier chunk.
        made.set(&handled::NOTIFIED, 1_u8);
        made
    };
    state(thread).buffers.lock().library = Some((Root::new(made), area));
    Ok(writer(thread))
}

/// Ends the event that the writer has written up to `end`. Returns `end`; or the event's start, if it must be written
/// again because its chunk has ended; or zero, if the writer has been moved to another buffer.
pub fn commit(thread: &Thread, end: usize) -> usize {
    let buffers = state(thread).buffers.lock();
    let Some((writer, area)) = buffers.library.as_ref().and_then(|(root, area)| Some((root.get(thread)?, area))) else {
        return 0;
    };
    if buffers.named_thread.is_none() {
        return writer.get::<i64>(STYLE.start) as usize;
    }
    area.committed().store(end, Release);
    if area.capacity() <= usual_capacity() {
        return end;
    }
    drop(buffers);
    make_room(thread, writer, 0, 0);
    0
}

/// Gives the thread's writer room for `requested` bytes after the `used` ones of its unfinished event, or has it drop
/// the event. Says whether the buffer is now larger than usual, in which case the writer calls again after the event.
pub fn make_room(thread: &Thread, writer: Handle, used: usize, requested: usize) -> bool {
    let mut buffers = state(thread).buffers.lock();
    buffers.drain(thread, 0);
    let Some((_, area)) = &mut buffers.library else { return false };
    let needed = used + requested;
    // Doubling keeps an event of many large fields from being copied for each.
    let capacity = if needed <= usual_capacity() { usual_capacity() } else { needed + used };
    let replacement = (capacity != area.capacity()).then(|| Area::new(capacity)).transpose();
    let (Ok(replacement), 0..=LARGEST_REQUEST) = (replacement, needed) else {
        store::count_loss(needed as u64, 1);
        writer.set(STYLE.valid, 0_u8);
        return true;
    };
    assert!(area.taken + used <= area.memory.end(), "the unfinished event is inside its buffer");
    let destination = replacement.as_ref().unwrap_or(area).start();
    // SAFETY: the source is inside its mapping, and the destination has room for `needed` bytes.
    unsafe { std::ptr::copy(area.taken as *const u8, destination as *mut u8, used) };
    match replacement {
        Some(replacement) => *area = replacement,
        None => area.rewind(),
    }
    writer.set(STYLE.start, area.start() as i64);
    writer.set(STYLE.position, (area.start() + used) as i64);
    writer.set(STYLE.end, area.memory.end() as i64);
    if !STYLE.has_configurations {
        writer.set(&handled::COMMITTED_ADDRESS, area.memory.start() as i64);
    }
    drop(buffers);
    // The program's own events wait for the disk rather than push others out.
    if store::is_filling_up() {
        thread.blocking(output::spill);
    }
    capacity > usual_capacity()
}
