//! A thread's access to the heap: allocation and the write barrier.

use std::cell::Cell;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mmtk::util::alloc::{AllocationOptions, AllocatorInfo, BumpPointer};
use mmtk::util::constants::BYTES_IN_PAGE;
use mmtk::util::{Address, OpaquePointer, VMMutatorThread, VMThread};
use mmtk::{AllocationSemantics, GcStatus, memory_manager};
use parking_lot::Mutex;

use crate::instance::{Binding, heap, to_mmtk};
use crate::room::{self, Verdict};
use crate::{Object, Scan, Slot, collector, layout, sizing};

/// The addresses of the attached mutators. It changes only while the world runs.
static ATTACHED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
static ALLOCATED_BY_DETACHED: AtomicU64 = AtomicU64::new(0);

/// Used by its own thread, and by the collector while that thread is stopped.
#[repr(C)]
pub struct Mutator {
    /// MMTk's bump pointer, cached where compiled code reaches it.
    cursor: Cell<usize>,
    limit: Cell<usize>,
    inner: Cell<*mut mmtk::Mutator<Binding>>,
    owner: Cell<usize>,
    /// The bytes that it has allocated, and those that are left in its buffer.
    granted: Cell<usize>,
}

impl Default for Mutator {
    fn default() -> Self {
        Mutator {
            cursor: Cell::new(0),
            limit: Cell::new(0),
            inner: Cell::new(ptr::null_mut()),
            owner: Cell::new(0),
            granted: Cell::new(0),
        }
    }
}

impl Mutator {
    pub const CURSOR_OFFSET: usize = std::mem::offset_of!(Mutator, cursor);
    pub const LIMIT_OFFSET: usize = std::mem::offset_of!(Mutator, limit);

    /// `owner` is what the [`Host`](crate::Host) gets to identify the thread.
    ///
    /// # Safety
    /// No collection is running, and the mutator stays where it is until it is detached.
    pub unsafe fn attach(&self, owner: usize) {
        self.owner.set(owner);
        self.inner.set(Box::into_raw(memory_manager::bind_mutator(heap().mmtk, self.tls())));
        ATTACHED.lock().push(ptr::from_ref(self) as usize);
    }

    /// # Safety
    /// The mutator is attached, no collection is running, and it is not used again.
    pub unsafe fn detach(&self) {
        ALLOCATED_BY_DETACHED.fetch_add(self.allocated_bytes(), Relaxed);
        ATTACHED.lock().retain(|&address| address != ptr::from_ref(self) as usize);
        // SAFETY: `attach` made the box, and nothing refers to it now.
        let mut inner = unsafe { Box::from_raw(self.inner.replace(ptr::null_mut())) };
        memory_manager::destroy_mutator(&mut inner);
    }

    pub(crate) fn all() -> Vec<&'static Mutator> {
        // SAFETY: the collector calls this with the world stopped, when no mutator can detach.
        ATTACHED.lock().iter().map(|&address| unsafe { &*(address as *const Mutator) }).collect()
    }

    fn tls(&self) -> VMMutatorThread {
        VMMutatorThread(VMThread(OpaquePointer::from_address(Address::from_ref(self))))
    }

    pub(crate) fn of(tls: VMMutatorThread) -> &'static Mutator {
        // SAFETY: MMTk hands back only what `tls` made, while that mutator is attached.
        unsafe { tls.0.0.to_address().as_ref() }
    }

    pub(crate) fn owner(&self) -> usize {
        self.owner.get()
    }

    pub(crate) fn inner(&self) -> &'static mut mmtk::Mutator<Binding> {
        // SAFETY: it is attached, and its thread and the collector take turns.
        unsafe { &mut *self.inner.get() }
    }

    /// A collection resets MMTk's allocator, so the cached copy must go too.
    pub(crate) fn retire_buffer(&self) {
        self.set_buffer(0, 0);
    }

    fn set_buffer(&self, cursor: usize, limit: usize) {
        debug_assert!(self.cursor.get() <= self.limit.get() && cursor <= limit, "a buffer is overrun");
        self.granted.set(self.allocated_bytes() as usize + (limit - cursor));
        self.cursor.set(cursor);
        self.limit.set(limit);
    }

    /// What is left of the thread's buffer.
    pub fn buffer(&self) -> Range<usize> {
        self.cursor.get()..self.limit.get()
    }

    /// In the thread's whole life.
    pub fn allocated_bytes(&self) -> u64 {
        (self.granted.get() - (self.limit.get() - self.cursor.get())) as u64
    }

    /// Of every thread that has ever run. The world is stopped.
    pub fn total_allocated_bytes() -> u64 {
        ALLOCATED_BY_DETACHED.load(Relaxed) + Mutator::all().into_iter().map(Mutator::allocated_bytes).sum::<u64>()
    }

    /// Allocates from the thread's buffer, with no safepoint. The object is zeroed but for its class.
    #[inline]
    pub fn try_allocate(&self, class_address: u32, size: usize) -> Option<Object> {
        let start = self.cursor.get();
        if size > SMALL_OBJECT || start + size > self.limit.get() {
            return None;
        }
        self.cursor.set(start + size);
        // SAFETY: the range was just taken from the buffer.
        unsafe { stamp(start, class_address) }
    }

    /// May collect. `None` means that the heap is full. The caller sets an array's length before its next safepoint.
    pub fn allocate(&self, class_address: u32, size: usize) -> Option<Object> {
        debug_assert!(
            size >= layout::ARRAY_BASE && size.is_multiple_of(layout::ALIGNMENT),
            "no object has {size} bytes"
        );
        let pages = size.div_ceil(BYTES_IN_PAGE);
        let is_reserve_spent = || {
            sizing::MAY_USE_RESERVE.get() && sizing::is_exhausted() && !sizing::has_reserve_left(heap().mmtk.get_plan())
        };
        if pages > sizing::maximum() || is_reserve_spent() {
            return None;
        }
        loop {
            if let Some(object) = self.take(class_address, size) {
                return Some(object);
            }
            if heap().mmtk.get_gc_status() != GcStatus::PauseRequested {
                // The heap has room, but not in one range of addresses.
                self.wait_for_room(sizing::ENDLESS_PAGES);
                return self.take(class_address, size);
            }
            if self.wait_for_room(pages + pages / 64 + SPARE_PAGES) == Verdict::Exhausted {
                return None;
            }
        }
    }

    fn wait_for_room(&self, pages: usize) -> Verdict {
        loop {
            room::demand(pages);
            heap().mmtk.handle_user_collection_request(self.tls(), true, false);
            match room::verdict(pages) {
                Verdict::CollectAgain => {}
                verdict => return verdict,
            }
        }
    }

    /// Runs `build`, which makes an `OutOfMemoryError`. An exhausted heap serves it from a reserve, without collecting.
    pub fn with_reserve<R>(&self, build: impl FnOnce() -> R) -> R {
        let earlier = sizing::MAY_USE_RESERVE.replace(true);
        let result = build();
        sizing::MAY_USE_RESERVE.set(earlier);
        if sizing::is_exhausted() {
            self.retire_buffer();
        }
        result
    }

    /// Never waits. If the heap's limit or the nursery's is reached, MMTk asks for a collection and gives nothing.
    fn take(&self, class_address: u32, size: usize) -> Option<Object> {
        let large = size > heap().mmtk.get_plan().constraints().max_non_los_default_alloc_bytes;
        let semantics = if large { AllocationSemantics::Los } else { AllocationSemantics::Default };
        // SAFETY: the cache holds the addresses that this bump pointer gave out, or zeros.
        unsafe {
            (*self.bump_pointer()).reset(Address::from_usize(self.cursor.get()), Address::from_usize(self.limit.get()));
        }
        let options = AllocationOptions { at_safepoint: false, ..AllocationOptions::default() };
        let start = memory_manager::alloc_with_options(self.inner(), size, layout::ALIGNMENT, 0, semantics, options);
        // SAFETY: the pointer is into this thread's own mutator.
        let buffer = unsafe { *self.bump_pointer() };
        self.set_buffer(buffer.cursor.as_usize(), buffer.limit.as_usize());
        if start.is_zero() {
            return None;
        }
        self.granted.set(self.granted.get() + size);
        // SAFETY: MMTk just allocated the range.
        let object = unsafe { stamp(start.as_usize(), class_address) }?;
        debug_assert!(!object.is_unlogged() && object.identity_hash() == 0, "new memory at {start} is not zeroed");
        if large {
            sizing::count_large_object(size);
            if object.shape().scan == Scan::ReferenceArray {
                heap().cards.mark_all(object.address()..object.address() + size);
            }
        }
        memory_manager::post_alloc(self.inner(), to_mmtk(object), size, semantics);
        Some(object)
    }

    fn bump_pointer(&self) -> *mut BumpPointer {
        self.inner.get().wrapping_byte_add(heap().bump_pointer_offset).cast()
    }

    /// Call after storing a reference at this offset.
    #[inline]
    pub fn write_barrier(&self, object: Object, offset: usize) {
        debug_assert!((layout::HEADER_SIZE..object.size()).contains(&offset), "{object:x?} has no field at {offset}");
        heap().cards.mark(object.address() + offset);
        if object.is_unlogged() {
            self.remember(object);
        }
    }

    /// Call after storing references to the elements at these addresses.
    #[inline]
    pub fn write_barrier_for_elements(&self, array: Object, addresses: Range<usize>) {
        debug_assert!(addresses.start > array.address() && addresses.end <= array.address() + array.size());
        heap().cards.mark_all(addresses);
        if array.is_unlogged() {
            self.remember(array);
        }
    }

    /// The write barrier's slow path.
    #[cold]
    pub fn remember(&self, object: Object) {
        debug_assert!(crate::is_generational(), "only a generational collector has old objects");
        // SAFETY: the barrier remembers whole objects and never reads the slot.
        let unused = unsafe { Slot::root(ptr::null()) };
        self.inner().barrier.object_reference_write_slow(to_mmtk(object), unused, None);
    }

    /// Blocks until a collection has run.
    pub fn collect(&self, full: bool) {
        collector::IS_REQUESTED.store(true, Relaxed);
        heap().mmtk.handle_user_collection_request(self.tls(), true, full);
    }
}

/// Below every plan's threshold for the large object space.
const SMALL_OBJECT: usize = 4096;
/// A request takes a whole block, its tables, and the room to copy it.
const SPARE_PAGES: usize = 24;

pub(crate) fn bump_pointer_offset(mmtk: &mmtk::MMTK<Binding>) -> usize {
    let selector = memory_manager::get_allocator_mapping(mmtk, AllocationSemantics::Default);
    match AllocatorInfo::new::<Binding>(selector) {
        AllocatorInfo::BumpPointer { bump_pointer_offset } => bump_pointer_offset,
        _ => unreachable!("every supported plan allocates by bumping a pointer"),
    }
}

/// # Safety
/// `start` is fresh, zeroed heap memory.
#[inline]
unsafe fn stamp(start: usize, class_address: u32) -> Option<Object> {
    // SAFETY: the memory is fresh, so nothing else reads the header yet.
    unsafe {
        let object = Object::from_bits(start)?;
        object.store(layout::CLASS, class_address);
        Some(object)
    }
}
