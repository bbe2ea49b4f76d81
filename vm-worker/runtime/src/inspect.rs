//! The whole heap with its roots, for tools that count or dump it.

use std::panic::AssertUnwindSafe;

use rustc_hash::FxHashSet;
use vm_heap::{Object, ObjectSet, Slot};

use crate::memory::oop::{NoSafepoint, Oop, Threadless};
use crate::memory::roots;
use crate::metadata::owner;
use crate::stack::JavaFrame;
use crate::thread::safepoint;
use crate::{Class, ClassRef, Root, Thread, stack};

pub struct StoppedHeap<'a> {
    token: NoSafepoint<'a>,
    /// JNI's global references and the VM's own, which include the mirrors of the classes that are never unloaded.
    pub global_roots: Vec<Oop<'a>>,
    pub threads: Vec<StoppedThread<'a>>,
    /// For each unit of unloading, its [identifier](StoppedHeap::owner_of) and the objects that its metadata holds.
    pub owners: Vec<(u32, Vec<Oop<'a>>)>,
}

pub struct StoppedThread<'a> {
    pub java_thread: Option<Oop<'a>>,
    /// Newest first.
    pub frames: Vec<JavaFrame>,
    /// Each with the index of its frame.
    pub frame_roots: Vec<(usize, Oop<'a>)>,
    /// JNI's local references and the VM's own.
    pub handles: Vec<Oop<'a>>,
}

/// Runs `body` while the world is stopped.
pub fn stopped_heap<R>(thread: &Thread, body: impl for<'a> FnOnce(&'a StoppedHeap<'a>) -> R + Threadless) -> R {
    safepoint::stop_the_world(thread, |world| {
        // The threads are only read, so they bring no safepoint into the region.
        let world = AssertUnwindSafe(world);
        thread.no_safepoint(move |token| {
            // SAFETY: each object is read from its slot within this region.
            let adopt = |object: Object| unsafe { token.adopt(object) };
            let read = |slot: Slot| slot.get().map(adopt);
            let describe = |stopped: &Thread| {
                let in_frames = stack::roots::by_frame(stopped).into_iter();
                StoppedThread {
                    java_thread: stopped.java_thread.get().map(adopt),
                    frames: stack::frames(stack::Span::whole(stopped)).collect(),
                    frame_roots: in_frames.filter_map(|(depth, slot)| Some((depth, read(slot)?))).collect(),
                    handles: stopped.own_roots().filter_map(read).collect(),
                }
            };
            let held_by = |owner: owner::OwnerRef| (owner.id(), owner.slots().into_iter().filter_map(read).collect());
            body(&StoppedHeap {
                token,
                global_roots: roots::strong_slots(false).into_iter().filter_map(read).collect(),
                threads: world.threads().map(describe).collect(),
                owners: owner::unloadable().into_iter().map(held_by).collect(),
            })
        })
    })
}

impl<'a> StoppedThread<'a> {
    pub fn roots(&self) -> impl Iterator<Item = Oop<'a>> {
        self.frame_roots.iter().map(|&(_, object)| object).chain(self.handles.iter().copied())
    }
}

impl<'a> StoppedHeap<'a> {
    pub fn read(&self, root: &Root) -> Option<Oop<'a>> {
        // SAFETY: the object is read from its slot within the region.
        root.object().map(|object| unsafe { self.token.adopt(object) })
    }

    /// Those that no thread holds.
    fn shared_roots(&self) -> impl Iterator<Item = Oop<'a>> {
        self.global_roots.iter().chain(self.owners.iter().flat_map(|(_, objects)| objects)).copied()
    }

    /// Every class with its mirror, arrays and hidden classes too, but not the primitive types.
    pub fn classes(&self) -> Vec<(ClassRef, Oop<'a>)> {
        let mut seen = FxHashSet::default();
        let mirrors = self.shared_roots().filter_map(|object| Some((object.mirrored_class()?, object)));
        mirrors.filter(|&(class, _)| !class.is_primitive() && seen.insert(class)).collect()
    }

    /// What the class is unloaded with, if it ever is. No object has this number for its address.
    pub fn owner_of(&self, class: &Class) -> Option<u32> {
        Some(class.owner.id()).filter(|&id| id != 0)
    }

    /// Each object that can be reached at all, however weakly, once.
    pub fn objects(&self) -> impl Iterator<Item = Oop<'a>> {
        let mut seen = ObjectSet::default();
        let roots = self.shared_roots().chain(self.threads.iter().flat_map(StoppedThread::roots));
        let mut unvisited: Vec<Oop> = roots.filter(|object| seen.insert(object.address())).collect();
        std::iter::from_fn(move || {
            let object = unvisited.pop()?;
            object.for_each_referenced(|child| {
                if seen.insert(child.address()) {
                    unvisited.push(child);
                }
            });
            Some(object)
        })
    }
}
