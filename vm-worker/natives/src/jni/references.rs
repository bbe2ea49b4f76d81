//! Local, global and weak references.

use vm_heap::Object;
use vm_runtime::native::Outcome;
use vm_runtime::{Handle, JavaResult, Root, RootSlot, Thread, WeakRoot};

use super::types::{FAILED, OK, Status};

/// HotSpot's limit on what one request may reserve.
const MAX_CAPACITY: i32 = 1 << 16;

pub(super) fn ensure_capacity(_: &Thread, capacity: i32) -> JavaResult<Status> {
    Ok(Status(if (0..=MAX_CAPACITY).contains(&capacity) { OK } else { FAILED }))
}

pub(super) fn push_frame(thread: &Thread, capacity: i32) -> JavaResult<Status> {
    let status = ensure_capacity(thread, capacity)?;
    if status.0 == OK {
        thread.handles.push_local_frame();
    }
    Ok(status)
}

/// The result of a frame that has been popped. There is no safepoint until it has a handle again.
pub(super) struct Survivor(Option<Object>);

impl Outcome for Survivor {
    type Raw = usize;
    const FAILURE: usize = 0;

    fn into_raw(self, thread: &Thread, release: impl FnOnce()) -> usize {
        release();
        self.0.map_or(0, |object| thread.handle(object).address())
    }
}

pub(super) fn pop_frame(thread: &Thread, result: Option<Handle>) -> JavaResult<Survivor> {
    let survivor = Survivor(result.map(Handle::object));
    // SAFETY: C code gives up the frame's references.
    unsafe { thread.handles.pop_local_frame() };
    Ok(survivor)
}

pub(super) fn new_local(_: &Thread, object: Option<Handle>) -> JavaResult<Option<Handle>> {
    Ok(object)
}

pub(super) fn delete_local(thread: &Thread, reference: usize) -> JavaResult<()> {
    // SAFETY: C code gives up the reference.
    unsafe { thread.handles.delete(reference) };
    Ok(())
}

pub(super) fn new_root<const IS_WEAK: bool>(_: &Thread, object: Option<Handle>) -> JavaResult<usize> {
    Ok(object.map_or(0, |object| RootSlot::<IS_WEAK>::new(object).into_address()))
}

pub(super) fn delete_root<const IS_WEAK: bool>(_: &Thread, reference: usize) -> JavaResult<()> {
    // SAFETY: C code gives up the reference.
    drop(unsafe { RootSlot::<IS_WEAK>::from_address(reference) });
    Ok(())
}

pub(super) fn is_same(_: &Thread, first: Option<Handle>, second: Option<Handle>) -> JavaResult<bool> {
    Ok(first == second)
}

/// A `jobjectRefType`: invalid, local, global or weak.
pub(super) fn kind(_: &Thread, reference: usize) -> JavaResult<i32> {
    Ok(match reference {
        0 => 0,
        _ if Root::is_at(reference) => 2,
        _ if WeakRoot::is_at(reference) => 3,
        _ => 1,
    })
}
