//! Reads the frames of a continuation or a thread, mounted or not.

use super::image::Image;
use crate::arch::runs;
use crate::library::continuations::{self as library, CARRIER, CONTINUATION_OF};
use crate::stack::Span;
use crate::thread::registry;
use crate::thread::safepoint::StoppedWorld;
use crate::{Handle, Thread};

pub struct Inspection<'a> {
    pub frames: Span<'a>,
    /// The object whose monitor it is blocked on or waits in.
    pub contended: Option<Handle>,
}

/// Shows `read` a copy of the continuation's frames, or returns `None` if it has no frozen ones. `read` must reach no
/// safepoint, and nobody may run the continuation meanwhile: the library has claimed it, or the world is stopped.
pub fn inspect<R>(reader: &Thread, continuation: Handle, read: impl FnOnce(Inspection) -> R) -> Option<R> {
    let image = Image::of(reader, continuation)?;
    // SAFETY: the header counts the runs.
    let all_runs = || (0..image.header.run_count).map(|index| unsafe { *image.run_at(index) });
    let interpreted_size = image.header.interpreted.size as usize;
    let size = interpreted_size + all_runs().map(|run| run.frames.size as usize + runs::ENTRY_SAVES).sum::<usize>();
    let mut copy = vec![0_u64; size / size_of::<u64>()];
    let (base, mut exit_frame) = (copy.as_mut_ptr() as usize, 0);
    // SAFETY: the copy has room for each segment and for the end of each run, and it outlives `read`.
    let frames = unsafe {
        let newest = image.load_interpreted(base, std::ptr::null_mut());
        let mut address = base + interpreted_size;
        for run in all_runs() {
            let stub = image.load_run(&run, address, base);
            exit_frame = if run.callee == 0 { stub.0 } else { 0 };
            address += run.frames.size as usize;
            runs::end_copy(address);
            address += runs::ENTRY_SAVES;
        }
        Span::of_copy(reader, exit_frame, newest)
    };
    Some(read(Inspection { frames, contended: image.blocked().map(|blocked| blocked.object(reader)) }))
}

/// Shows `read` the frames of any `java.lang.Thread`. `None` for a platform thread that is not alive, and for a virtual
/// one that has no frames.
pub fn inspect_thread<R>(
    reader: &Thread,
    world: &StoppedWorld,
    java_thread: Handle,
    read: impl FnOnce(Inspection) -> R,
) -> Option<R> {
    let contended = |carrier: &Thread| {
        let is_current = carrier.current_thread(reader) == Some(java_thread);
        if is_current { carrier.contended_object().map(|object| reader.handle(object)) } else { None }
    };
    if !library::is_virtual_thread(java_thread) {
        let peer = registry::of(java_thread)?;
        let thread = world.thread(&peer);
        return Some(read(Inspection { frames: Span::of_platform_thread(thread), contended: contended(thread) }));
    }
    let continuation = java_thread.get_reference(reader, &CONTINUATION_OF)?;
    if let Some(peer) = java_thread.get_reference(reader, &CARRIER).and_then(registry::of) {
        let carrier = world.thread(&peer);
        if let Some(mount) = carrier.stack.virtual_thread_mount().filter(|mount| mount.continuation == continuation) {
            return Some(read(Inspection { frames: Span::above(carrier, &mount), contended: contended(carrier) }));
        }
    }
    inspect(reader, continuation, read)
}
