//! The state of Java threads at one instant, and the deadlocks among them.

use std::sync::atomic::Ordering::Relaxed;

use vm_heap::Object;
use vm_runtime::library::field;
use vm_runtime::library::management::{SYNCHRONIZER, SYNCHRONIZER_OWNER};
use vm_runtime::stack::{JavaFrame, Span};
use vm_runtime::thread::{Peer, Status, monitor, safepoint};
use vm_runtime::{Class, ClassRef, Handle, Thread, stack};

pub(crate) struct Snapshot {
    pub thread: Peer,
    pub java_thread: Handle,
    pub status: Status,
    pub is_in_native_code: bool,
    /// Newest first. As on HotSpot, the hidden ones are among them.
    pub frames: Vec<JavaFrame>,
    /// Each with the index of the frame that holds it.
    pub monitors: Vec<(usize, Handle)>,
    /// Likewise, the class of each locked object whose allocation the compiler has removed.
    pub eliminated_monitors: Vec<(usize, ClassRef)>,
    /// Those that C code has entered and no frame holds, each once.
    pub jni_monitors: Vec<Handle>,
    /// The `java.util.concurrent` locks that it owns, if they were asked for.
    pub synchronizers: Vec<Handle>,
    /// What it is blocked on, waiting in or parked for.
    pub blocker: Option<Handle>,
    pub blocker_owner: Option<Handle>,
    pub blocked_count: u64,
    pub waited_count: u64,
    pub allocated_bytes: u64,
    /// The virtual thread that it carries. As on HotSpot, a carrier then counts as waiting for that thread.
    pub mounted: Option<Box<Snapshot>>,
}

impl Snapshot {
    /// That of the mounted virtual thread, if there is one.
    pub fn running(&self) -> &Snapshot {
        self.mounted.as_deref().unwrap_or(self)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// The values of `Thread.getId`; `None` for every thread.
    pub ids: Option<&'a [i64]>,
    pub max_depth: usize,
    /// Finding them takes a walk over the heap.
    pub with_synchronizers: bool,
}

impl Request<'_> {
    pub const ALL_STACKS: Request<'static> = Request { ids: None, max_depth: usize::MAX, with_synchronizers: false };
}

pub(crate) fn java_id(java_thread: Handle) -> i64 {
    java_thread.get(&field::THREAD_ID)
}

/// In the order in which the threads were made.
pub(crate) fn take(reader: &Thread, request: Request) -> Vec<Snapshot> {
    let mut snapshots: Vec<Snapshot> = safepoint::stop_the_world(reader, |world| {
        let owned = if request.with_synchronizers { owned_synchronizers(reader) } else { Vec::new() };
        let is_wanted = |java_thread: &Handle| request.ids.is_none_or(|ids| ids.contains(&java_id(*java_thread)));
        let of_thread = |thread: &Thread| {
            let java_thread = thread.java_thread(reader).filter(is_wanted)?;
            let mut snapshot = of_platform_thread(reader, thread, java_thread, request.max_depth)?;
            snapshot.synchronizers.extend(owned.iter().filter(|(owner, _)| *owner == java_thread).map(|pair| pair.1));
            Some(snapshot)
        };
        world.threads().filter_map(of_thread).collect()
    });
    snapshots.sort_by_key(|snapshot| java_id(snapshot.java_thread));
    snapshots
}

/// `None` for a thread that has not started or has ended.
fn of_platform_thread(reader: &Thread, thread: &Thread, java_thread: Handle, max_depth: usize) -> Option<Snapshot> {
    let own = of_stopped(reader, thread, java_thread, Span::of_platform_thread(thread), max_depth)?;
    let Some(virtual_thread) = thread.current_thread(reader).filter(|&current| current != java_thread) else {
        return Some(own);
    };
    // It is the current thread a little longer than it has frames there.
    let depth = if thread.has_virtual_thread_frames() { max_depth } else { 0 };
    let mounted = of_stopped(reader, thread, virtual_thread, thread.into(), depth).map(Box::new);
    let blocker = Some(virtual_thread);
    Some(Snapshot { status: Status::Waiting, blocker, blocker_owner: blocker, mounted, ..own })
}

/// `java_thread` is the platform thread or the mounted one. Either way the status is the carrier's.
fn of_stopped(reader: &Thread, thread: &Thread, java_thread: Handle, span: Span, max_depth: usize) -> Option<Snapshot> {
    use Status::*;
    let bits = vm_runtime::library::threads::status(reader, thread.java_thread(reader)?);
    let statuses = [Runnable, Sleeping, Waiting, TimedWaiting, Parked, TimedParked, Blocked];
    let status = statuses.into_iter().find(|&status| status as i32 == bits)?;
    let (blocker, blocker_owner) = match status {
        Blocked | Waiting | TimedWaiting => {
            let object = thread.contended_object();
            let owner = object.and_then(monitor::Owner::of).map(|owner| owner.carrier);
            (object.map(|object| reader.handle(object)), owner.and_then(|owner| owner.java_thread(reader)))
        }
        Parked | TimedParked => {
            let blocker = java_thread.get_reference(reader, &field::THREAD_BLOCKER);
            (blocker, blocker.and_then(|blocker| synchronizer_owner(reader, blocker.object())))
        }
        _ => (None, None),
    };
    let mut jni_monitors = Vec::from_iter(thread.stack.jni_monitors.borrow().iter().filter_map(|root| root.object()));
    let held = if max_depth == 0 && jni_monitors.is_empty() { Vec::new() } else { stack::locks::held(span) };
    let mut listed: Vec<Object> = held.iter().map(|&(_, object)| object).collect();
    jni_monitors.retain(|&object| {
        let is_new = !listed.contains(&object);
        listed.push(object);
        is_new
    });
    let monitors = held.into_iter().map(|(depth, object)| (depth, reader.handle(object)));
    Some(Snapshot {
        java_thread,
        status,
        is_in_native_code: thread.is_in_foreign_code(),
        frames: stack::copy_frames(reader, span, max_depth),
        monitors: monitors.filter(|&(depth, _)| depth < max_depth).collect(),
        eliminated_monitors: if max_depth == 0 { Vec::new() } else { stack::locks::eliminated(span) },
        jni_monitors: jni_monitors.into_iter().map(|object| reader.handle(object)).collect(),
        synchronizers: Vec::new(),
        blocker,
        blocker_owner: blocker_owner.filter(|&owner| status != Blocked || owner != java_thread),
        blocked_count: thread.blocked_count.load(Relaxed),
        waited_count: thread.waited_count.load(Relaxed),
        allocated_bytes: thread.mutator.allocated_bytes(),
        mounted: None,
        thread: thread.peer(),
    })
}

fn synchronizer_owner(reader: &Thread, object: Object) -> Option<Handle> {
    if !SYNCHRONIZER.is_supertype_of(&Class::of(object)) {
        return None;
    }
    // A heap may hold more free locks than a thread has handles.
    let owner = reader.scope(|| reader.handle(object).get_reference(reader, &SYNCHRONIZER_OWNER).map(Handle::object));
    owner.map(|owner| reader.handle(owner))
}

/// Each after its owner. The world is stopped.
fn owned_synchronizers(reader: &Thread) -> Vec<(Handle, Handle)> {
    let mut owned = Vec::new();
    vm_heap::for_each_reachable(|object| {
        owned.extend(synchronizer_owner(reader, object).map(|owner| (owner, reader.handle(object))));
    });
    owned
}

/// The cycles in which each thread waits for a lock of the next. `with_synchronizers` counts parked threads too.
pub(crate) fn deadlocks(snapshots: &[Snapshot], with_synchronizers: bool) -> Vec<Vec<&Snapshot>> {
    let waits_for = |snapshot: &Snapshot| {
        let snapshot = snapshot.running();
        let is_parked = matches!(snapshot.status, Status::Parked | Status::TimedParked);
        let waits_for_owner = snapshot.status == Status::Blocked || with_synchronizers && is_parked;
        let owner = if waits_for_owner { snapshot.blocker_owner? } else { return None };
        snapshots.iter().position(|other| other.java_thread == owner || other.running().java_thread == owner)
    };
    let edges: Vec<Option<usize>> = snapshots.iter().map(waits_for).collect();
    cycles(&edges).into_iter().map(|cycle| cycle.into_iter().map(|index| &snapshots[index]).collect()).collect()
}

/// Of a graph in which a node has at most one successor.
fn cycles(successors: &[Option<usize>]) -> Vec<Vec<usize>> {
    let mut is_visited = vec![false; successors.len()];
    let from = |start: usize| {
        let (mut path, mut node) = (Vec::new(), start);
        while !std::mem::replace(&mut is_visited[node], true) {
            path.push(node);
            node = successors[node]?;
        }
        let first = path.iter().position(|&earlier| earlier == node)?;
        Some(path.split_off(first))
    };
    (0..successors.len()).filter_map(from).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cycle_leaves_out_the_nodes_that_lead_into_it() {
        let successors = [Some(1), Some(2), Some(1), Some(0), None, Some(4), Some(6)];
        assert_eq!(super::cycles(&successors), [vec![1, 2], vec![6]]);
    }
}
