//! One thread at one instant, platform or virtual, for the thread dumps that the library writes.

use vm_runtime::library::continuations::snapshot;
use vm_runtime::library::continuations::snapshot::Blocker;
use vm_runtime::library::{continuations, field, threads};
use vm_runtime::memory::allocate;
use vm_runtime::stack::{JavaFrame, locks, trace};
use vm_runtime::thread::safepoint::StoppedWorld;
use vm_runtime::thread::{Status, safepoint};
use vm_runtime::{Handle, JavaResult, Thread, continuation, export, stack};

use super::elements;

export! {
    JVM_CreateThreadSnapshot => create,
}

#[derive(Default)]
struct State {
    status: i32,
    carrier: Option<Handle>,
    /// Without the hidden ones.
    frames: Vec<JavaFrame>,
    /// Each with the index of its frame.
    locks: Vec<(usize, Handle)>,
    blocker: Option<(Blocker, Handle)>,
}

fn state_of(reader: &Thread, world: &StoppedWorld, java_thread: Handle) -> State {
    let mut state = State { status: threads::status(reader, java_thread), ..State::default() };
    if continuations::is_virtual_thread(java_thread) {
        state.carrier = java_thread.get_reference(reader, &continuations::CARRIER);
        state.status = match (continuations::status(java_thread), state.carrier) {
            (Status::Runnable, Some(carrier)) => threads::status(reader, carrier),
            (status, _) => status as i32,
        };
    }
    state.blocker = java_thread.get_reference(reader, &field::THREAD_BLOCKER).map(|object| (Blocker::Park, object));
    continuation::inspect_thread(reader, world, java_thread, |inspection| {
        let frames = stack::copy_frames(reader, inspection.frames, usize::MAX);
        for (frame, monitors) in frames.into_iter().zip(locks::by_frame(inspection.frames)) {
            if trace::is_shown(&frame) {
                state.locks.extend(monitors.iter().rev().map(|&object| (state.frames.len(), reader.handle(object))));
                state.frames.push(frame);
            }
        }
        if let Some(object) = inspection.contended {
            let kind = if state.status == Status::Blocked as i32 { Blocker::Lock } else { Blocker::Wait };
            state.blocker = Some((kind, object));
        }
    });
    state
}

/// Null for a thread that has ended.
fn create(thread: &Thread, java_thread: Handle) -> JavaResult<Option<Handle>> {
    let state = safepoint::stop_the_world(thread, |world| state_of(thread, world, java_thread));
    if state.status == Status::Terminated as i32 {
        return Ok(None);
    }
    let positions: Vec<_> = state.frames.iter().map(|frame| (frame.method, frame.bci)).collect();
    let locks = allocate::array_of(thread, &*snapshot::LOCK.load(thread)?, state.locks, |(depth, object)| {
        let lock = allocate::instantiate(thread, &snapshot::LOCK)?;
        lock.set(&snapshot::LOCK_DEPTH, depth as i32);
        lock.set_reference(thread, &snapshot::LOCK_OBJECT, object);
        Ok(Some(lock))
    })?;
    let result = allocate::instantiate(thread, &*snapshot::SNAPSHOT.load(thread)?)?;
    result.set_reference(thread, &snapshot::NAME, java_thread.get_reference(thread, &field::THREAD_NAME));
    result.set(&snapshot::STATUS, state.status);
    result.set_reference(thread, &snapshot::CARRIER, state.carrier);
    let trace = snapshot::FINISH_TRACE.call(thread, &[elements::array(thread, &positions)?.into()])?;
    result.set_reference(thread, &snapshot::TRACE, trace.reference());
    result.set_reference(thread, &snapshot::LOCKS, locks);
    if let Some((kind, object)) = state.blocker {
        result.set(&snapshot::BLOCKER_KIND, kind as i32);
        result.set_reference(thread, &snapshot::BLOCKER, object);
    }
    Ok(Some(result))
}
