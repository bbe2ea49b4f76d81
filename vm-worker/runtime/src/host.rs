//! What the heap asks of the runtime in a collection: stopping the world, roots, and the clean-up of what has died.

use parking_lot::Mutex;
use vm_heap::{Collection, Host, Object, Slot};

use crate::jit::sweep;
use crate::memory::{collection, interned, roots};
use crate::metadata::owner::Owner;
use crate::thread::{lifecycle, monitor, safepoint};
use crate::{Meta, Thread, events, loader, stack};

/// One of the collector's threads stops the world, and another may resume it.
static PAUSE: Mutex<Option<safepoint::StoppedWorld>> = Mutex::new(None);

pub(crate) struct Runtime;

fn thread_at(address: usize) -> &'static Thread {
    // SAFETY: the heap hands back the owner of an attached mutator, which is that mutator's thread.
    unsafe { &*(address as *const Thread) }
}

impl Host for Runtime {
    fn stop_the_world(&self) {
        lifecycle::make_postponed_starts();
        let world = safepoint::begin();
        for listener in events::COLLECTION_STARTED.listeners() {
            listener();
        }
        monitor::deflate_idle(&world);
        sweep::free_unused(&world);
        *PAUSE.lock() = Some(world);
    }

    fn resume_the_world(&self, collection: &Collection) {
        let world = PAUSE.lock().take().expect("a collection has stopped the world");
        if collection.full {
            loader::unload::unload_unreached(&world);
        }
        collection::finish(collection, |number| {
            for listener in events::COLLECTION_ENDED.listeners() {
                listener(number, collection);
            }
            safepoint::end(world);
        });
    }

    fn wait_for_collection(&self, thread: usize) {
        collection::wait_for_end(thread_at(thread));
    }

    fn thread_roots(&self, thread: usize, roots: &mut Vec<Slot>) {
        let thread = thread_at(thread);
        roots.extend(thread.own_roots());
        stack::roots::collect(thread, roots);
        if vm_heap::is_tracing_all() {
            thread.pins.lock().reach(&mut |slot| roots.push(slot));
        }
    }

    fn global_roots(&self, young: bool, roots: &mut Vec<Slot>) {
        roots.extend(roots::strong_slots(young));
    }

    fn reach_owner(&self, owner: u32, visit: &mut dyn FnMut(Slot)) {
        // SAFETY: shapes and objects hold the ids of live owners.
        unsafe { Meta::<Owner>::at(owner) }.reach(visit);
    }

    fn owned_roots(&self, roots: &mut Vec<Slot>) {
        roots.extend(roots::conditional_slots());
    }

    fn sweep_weak_roots(&self, young: bool, survivor: &dyn Fn(Object) -> Option<Object>) {
        roots::sweep_weak(young, survivor);
        interned::sweep(young, survivor);
    }

    fn swap_pending_references(&self, first: Object) -> Option<Object> {
        collection::swap_pending_references(first)
    }
}
