//! Which frame holds which monitor, for thread dumps.
//!
//! Locking keeps no record, to be fast. A `synchronized` block is known by the handler that leaves it, which also names
//! the local that has the object. Compiled code has no such locals, so there the locks are looked for among the
//! references of the frame: one that the code keeps as a constant is missed.

use vm_classfile::bytecode::op::{ALOAD, ALOAD_0, ALOAD_3, ASTORE, ASTORE_0, ASTORE_3, MONITOREXIT};
use vm_classfile::{Bci, Code};
use vm_heap::Object;

use super::{JavaFrame, PhysicalFrame, frames, inlined_frames, physical_frames, roots};
use crate::Thread;
use crate::thread::monitor;

/// Each with the index of its frame in [`frames`], innermost first. One that the thread waits in counts as held.
pub fn held(thread: &Thread) -> Vec<(usize, Object)> {
    let is_waiting = frames(thread).next().is_some_and(|frame| frame.method.name() == "wait");
    let awaited = thread.contended_object().filter(|_| is_waiting);
    let is_held = |object: &Object| monitor::owner(*object) == Some(thread.id) || awaited == Some(*object);
    let mut held = Vec::new();
    let mut depth = 0;
    for physical in physical_frames(thread) {
        match physical {
            PhysicalFrame::Interpreted(frame) => {
                let locals = frame.method().code().map(|code| lock_locals(code, frame.bci())).unwrap_or_default();
                held.extend(frame.objects_in(&locals).into_iter().filter(is_held).map(|object| (depth, object)));
                depth += 1;
            }
            PhysicalFrame::Compiled { code, site, .. } => {
                let mut slots = Vec::new();
                roots::collect_from(physical, &mut slots);
                let mut candidates: Vec<Object> = slots.iter().filter_map(|slot| slot.get()).filter(is_held).collect();
                for frame in inlined_frames(code, site) {
                    candidates.retain(|object| held.iter().all(|(_, known)| known != object));
                    held.extend(guess(frame, &candidates).filter(is_held).map(|object| (depth, object)));
                    depth += 1;
                }
            }
        }
    }
    held
}

fn guess(JavaFrame { method, bci, .. }: JavaFrame, candidates: &[Object]) -> impl Iterator<Item = Object> {
    let is_synchronized = method.flags().is_synchronized();
    let class = method.holder.mirror.object().filter(|_| is_synchronized && method.is_static());
    let blocks = method.code().map_or(0, |code| lock_locals(code, bci).len());
    let distinct = candidates.iter().enumerate().filter(|&(index, object)| !candidates[..index].contains(object));
    distinct.map(|(_, object)| *object).take(blocks + usize::from(is_synchronized && class.is_none())).chain(class)
}

/// The locals that have the objects of the `synchronized` blocks around an instruction.
fn lock_locals(code: &Code, bci: Bci) -> Vec<u16> {
    let unlocked_by = |handler: Bci| {
        let after_store = match &code.bytes[usize::from(handler)..] {
            [ASTORE, _, rest @ ..] | [ASTORE_0..=ASTORE_3, rest @ ..] | rest => rest,
        };
        match *after_store {
            [ALOAD, local, MONITOREXIT, ..] => Some(local.into()),
            [load @ ALOAD_0..=ALOAD_3, MONITOREXIT, ..] => Some((load - ALOAD_0).into()),
            _ => None,
        }
    };
    code.handlers
        .iter()
        .filter(|handler| handler.covers(bci))
        .filter_map(|handler| unlocked_by(handler.handler))
        .collect()
}
