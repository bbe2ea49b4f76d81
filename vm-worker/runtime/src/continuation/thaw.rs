//! Puts frozen frames back on a carrier's stacks, and runs them.
//!
//! The interpreter's frames are copied at once. The runs of compiled frames follow, oldest first, in a recursion whose
//! Rust frames stand where those of the original calls stood. There is no safepoint until all are in place.

use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::Kind;

use super::Suspension;
use super::image::Image;
use crate::arch::runs;
use crate::interpreter::resume;
use crate::library::error;
use crate::stack::frame::Frame;
use crate::thread::{monitor, safepoint};
use crate::{Handle, JavaResult, Thread, arch, debug, exception, stack};

/// Frames that were near a stack's limit may pass it by this much on another carrier. Each stack has more beyond it.
const TOLERATED_EXCESS: usize = 64 << 10;
/// More than the Rust frames between two runs take.
const BETWEEN_RUNS: usize = 512;

/// Throws unless both stacks have room for the frames. Otherwise there is no safepoint.
pub(super) fn admit(thread: &Thread, continuation: Handle) -> JavaResult<Image> {
    let Some(image) = Image::of(thread, continuation) else {
        return Err(thread.throw(&error::ILLEGAL_STATE, "The continuation has no frames to go on with"));
    };
    let header = &image.header;
    let native_size = header.interpreted.position as usize + header.run_count as usize * BETWEEN_RUNS;
    let native_excess = (thread.native_stack_limit.get() + native_size).saturating_sub(arch::stack_pointer());
    // SAFETY: the newest frame is that of `enterSpecial`.
    let end = unsafe { (*thread.stack.frame.get()).end_of_operands() } + header.interpreter_room as usize;
    let memory = &thread.stack.memory;
    if native_excess.max(memory.bytes_beyond_limit(end)) > TOLERATED_EXCESS
        || !memory.is_ready_to(end) && memory.commit_to(end).is_err()
    {
        return Err(exception::stack_overflow(thread));
    }
    Ok(image)
}

/// Returns when the oldest frame does, or when the continuation yields again.
///
/// # Safety
/// There has been no safepoint since `admit`.
pub(super) unsafe fn run(thread: &Thread, image: Image) {
    let entry = thread.stack.frame.get();
    // SAFETY: `admit` has made room.
    unsafe {
        let base = (*entry).end_of_operands();
        thread.stack.frame.set(image.load_interpreted(base, entry));
        run_activation(thread, &image, base, base as *mut Frame, 0);
    }
}

/// Runs the interpreted frames on `boundary`, after all that is newer. Returns the bits of the oldest one's result.
///
/// # Safety
/// The interpreter's frames are at `base`, and the runs before `next_run` are in place.
unsafe fn run_activation(thread: &Thread, image: &Image, base: usize, boundary: *mut Frame, next_run: u32) -> u64 {
    // SAFETY: `admit` has made room for each run. The image is not read after `go_on` has begun, which every path ends in.
    unsafe {
        if next_run == image.header.run_count {
            resume::complete(thread, image.header.suspension, go_on(thread, image));
            return resume::finish_activation(thread, boundary);
        }
        let run = *image.run_at(next_run);
        let has_float_result = !run.is_osr && matches!(run.result, Some(Kind::Float | Kind::Double));
        let bits = runs::resume(thread, run.frames.size as usize, run.saves, has_float_result, |address| {
            let stub = image.load_run(&run, address, base);
            if run.callee != 0 {
                return run_activation(thread, image, base, (base + run.callee as usize) as *mut Frame, next_run + 1);
            }
            debug_assert!(image.header.suspension == Suspension::CompiledEnter);
            thread.stack.exit_frame.set(stub.0);
            // It fails only to unmount again, and then the run is skipped.
            let _ = go_on(thread, image);
            0
        });
        resume::return_from_compiled(thread, run.result, bits);
        resume::finish_activation(thread, boundary)
    }
}

/// Every frame is in place. Does what the continuation was suspended in.
fn go_on(thread: &Thread, image: &Image) -> JavaResult<()> {
    let (header, blocked) = (image.header, image.blocked());
    image.clear();
    // The frames have missed whatever asked those on the stacks to leave: an invalidation, or a debugger's steps.
    let is_watched = debug::is_watched(thread);
    if header.run_count > 0 && (is_watched || header.safepoints != safepoint::count()) {
        for frame in stack::compiled_frames(thread) {
            if is_watched || frame.code.is_abandoned.load(Relaxed) {
                frame.ask_to_leave();
            }
        }
    }
    blocked.map_or(Ok(()), |blocked| monitor::resume(thread, blocked, header.suspension))
}
