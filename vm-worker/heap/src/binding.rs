//! MMTk's traits, answered from the object layout and the host.

use std::sync::atomic::{AtomicU8, Ordering};

use mmtk::scheduler::GCWorker;
use mmtk::util::alloc::AllocationError;
use mmtk::util::copy::{CopySemantics, GCWorkerCopyContext};
use mmtk::util::heap::GCTriggerPolicy;
use mmtk::util::metadata::MetadataValue;
use mmtk::util::metadata::header_metadata::HeaderMetadataSpec;
use mmtk::util::{Address, ObjectReference, VMMutatorThread, VMThread, VMWorkerThread};
use mmtk::vm::slot::UnimplementedMemorySlice;
use mmtk::vm::{
    ActivePlan, Collection, GCThreadContext, ObjectModel, ObjectTracer, ObjectTracerContext, ReferenceGlue,
    RootsWorkFactory, Scanning, SlotVisitor, VMBinding, VMGlobalLogBitSpec, VMLocalForwardingBitsSpec,
    VMLocalForwardingPointerSpec, VMLocalLOSMarkNurserySpec, VMLocalMarkBitSpec,
};

use crate::instance::{Binding, from_mmtk, heap, is_young_collection, to_mmtk};
use crate::{Mutator, Slot, collector, layout, references, sizing, tracing};

const ROOTS_IN_A_PACKET: usize = 4096;

impl VMBinding for Binding {
    type VMObjectModel = Self;
    type VMScanning = Self;
    type VMCollection = Self;
    type VMActivePlan = Self;
    type VMReferenceGlue = Self;
    type VMSlot = Slot;
    /// Array copies use the object barrier and `cards`, so MMTk never sees a slice.
    type VMMemorySlice = UnimplementedMemorySlice<Slot>;

    const ALIGNMENT_VALUE: u8 = 0;
    const MIN_ALIGNMENT: usize = layout::ALIGNMENT;
    const MAX_ALIGNMENT: usize = layout::ALIGNMENT;
    const USE_ALLOCATION_OFFSET: bool = false;
}

impl mmtk::vm::slot::Slot for Slot {
    #[inline]
    fn load(&self) -> Option<ObjectReference> {
        self.get().map(to_mmtk)
    }

    #[inline]
    fn store(&self, object: ObjectReference) {
        self.set(Some(from_mmtk(object)));
    }
}

impl ObjectModel<Binding> for Binding {
    const GLOBAL_LOG_BIT_SPEC: VMGlobalLogBitSpec =
        VMGlobalLogBitSpec::in_header(8 * layout::HASH as isize + layout::UNLOGGED.ilog2() as isize);
    const LOCAL_FORWARDING_POINTER_SPEC: VMLocalForwardingPointerSpec = VMLocalForwardingPointerSpec::in_header(0);
    const LOCAL_FORWARDING_BITS_SPEC: VMLocalForwardingBitsSpec = VMLocalForwardingBitsSpec::in_header(0);
    const LOCAL_MARK_BIT_SPEC: VMLocalMarkBitSpec = VMLocalMarkBitSpec::side_first();
    const LOCAL_LOS_MARK_NURSERY_SPEC: VMLocalLOSMarkNurserySpec =
        VMLocalLOSMarkNurserySpec::side_after(Self::LOCAL_MARK_BIT_SPEC.as_spec());
    const UNIFIED_OBJECT_REFERENCE_ADDRESS: bool = true;
    const OBJECT_REF_OFFSET_LOWER_BOUND: isize = 0;

    /// MMTk would use three locked instructions for each object that it copies. But only collector threads store to a
    /// header, with the world stopped: the forwarding state once they have claimed it, and the log bit, which they only set.
    #[inline]
    fn store_metadata_atomic<T: MetadataValue>(
        spec: &HeaderMetadataSpec,
        object: ObjectReference,
        value: T,
        mask: Option<T>,
        ordering: Ordering,
    ) {
        let header = object.to_raw_address();
        if spec.num_of_bits >= 8 {
            return spec.store_atomic(header, value, mask, if mask.is_none() { Ordering::Release } else { ordering });
        }
        let (shift, value) = (spec.bit_offset % 8, value.to_u8().expect("the value has under eight bits"));
        // SAFETY: the bits lie in the object's header.
        let byte = unsafe { AtomicU8::from_ptr((header + spec.bit_offset / 8).to_mut_ptr()) };
        let others = byte.load(Ordering::Relaxed) & !(((1 << spec.num_of_bits) - 1) << shift);
        byte.store(others | value << shift, Ordering::Release);
    }

    #[inline]
    fn copy(from: ObjectReference, how: CopySemantics, context: &mut GCWorkerCopyContext<Binding>) -> ObjectReference {
        let size = from_mmtk(from).size();
        let start = context.alloc_copy(from, size, layout::ALIGNMENT, 0, how);
        // SAFETY: `start` is a fresh, aligned range of the object's size.
        let copy = unsafe {
            std::ptr::copy_nonoverlapping::<u8>(from.to_raw_address().to_ptr(), start.to_mut_ptr(), size);
            ObjectReference::from_raw_address_unchecked(start)
        };
        context.post_copy(copy, size, how);
        copy
    }

    fn copy_to(_: ObjectReference, _: ObjectReference, _: Address) -> Address {
        unreachable!("no supported plan compacts in place")
    }

    fn get_reference_when_copied_to(_: ObjectReference, _: Address) -> ObjectReference {
        unreachable!("no supported plan compacts in place")
    }

    #[inline]
    fn get_current_size(object: ObjectReference) -> usize {
        from_mmtk(object).size()
    }

    fn get_size_when_copied(object: ObjectReference) -> usize {
        from_mmtk(object).size()
    }

    fn get_align_when_copied(_: ObjectReference) -> usize {
        layout::ALIGNMENT
    }

    fn get_align_offset_when_copied(_: ObjectReference) -> usize {
        0
    }

    fn get_type_descriptor(_: ObjectReference) -> &'static [i8] {
        &[]
    }

    #[inline]
    fn ref_to_object_start(object: ObjectReference) -> Address {
        object.to_raw_address()
    }

    #[inline]
    fn ref_to_header(object: ObjectReference) -> Address {
        object.to_raw_address()
    }

    fn dump_object(object: ObjectReference) {
        eprintln!("{object}: {:?}", from_mmtk(object).shape());
    }
}

fn report_roots(roots: &[Slot], mut factory: impl RootsWorkFactory<Slot>) {
    for packet in roots.chunks(ROOTS_IN_A_PACKET) {
        factory.create_process_roots_work(packet.to_vec());
    }
}

impl Scanning<Binding> for Binding {
    #[inline]
    fn support_slot_enqueuing(_: VMWorkerThread, _: ObjectReference) -> bool {
        tracing::count_into_packet();
        false
    }

    fn scan_object<V: SlotVisitor<Slot>>(_: VMWorkerThread, _: ObjectReference, _: &mut V) {
        unreachable!("no object has its slots enqueued")
    }

    #[inline]
    fn scan_object_and_trace_edges<T: ObjectTracer>(_: VMWorkerThread, object: ObjectReference, tracer: &mut T) {
        tracing::scan(from_mmtk(object), tracer);
    }

    fn scan_roots_in_mutator_thread(
        _: VMWorkerThread,
        mutator: &'static mut mmtk::Mutator<Binding>,
        factory: impl RootsWorkFactory<Slot>,
    ) {
        let mut roots = Vec::new();
        heap().host.thread_roots(Mutator::of(mutator.mutator_tls).owner(), &mut roots);
        report_roots(&roots, factory);
    }

    fn scan_vm_specific_roots(_: VMWorkerThread, factory: impl RootsWorkFactory<Slot>) {
        let mut roots = Vec::new();
        heap().host.global_roots(is_young_collection(), &mut roots);
        report_roots(&roots, factory);
    }

    fn process_weak_refs(worker: &mut GCWorker<Binding>, context: impl ObjectTracerContext<Binding>) -> bool {
        context.with_tracer(worker, |tracer| {
            references::process(&mut |object| from_mmtk(tracer.trace_object(to_mmtk(object))))
        })
    }

    fn notify_initial_thread_scan_complete(_: bool, _: VMWorkerThread) {}

    fn supports_return_barrier() -> bool {
        false
    }

    fn prepare_for_roots_re_scanning() {}
}

impl Collection<Binding> for Binding {
    fn stop_all_mutators<F: FnMut(&'static mut mmtk::Mutator<Binding>)>(_: VMWorkerThread, visit: F) {
        collector::begin_pause();
        Self::mutators().for_each(visit);
    }

    fn resume_mutators(_: VMWorkerThread) {
        collector::end_pause();
    }

    fn block_for_gc(tls: VMMutatorThread) {
        collector::start_workers();
        heap().host.wait_for_collection(Mutator::of(tls).owner());
    }

    fn spawn_gc_thread(_: VMThread, GCThreadContext::Worker(worker): GCThreadContext<Binding>) {
        collector::add_worker(worker);
    }

    fn out_of_memory(_: VMThread, error: AllocationError) {
        // A full heap is reported by the allocation's null result.
        assert!(matches!(error, AllocationError::HeapOutOfMemory), "the system refused to map memory for the heap");
    }

    fn create_gc_trigger() -> Box<dyn GCTriggerPolicy<Binding>> {
        Box::new(sizing::Trigger)
    }
}

impl ActivePlan<Binding> for Binding {
    fn is_mutator(tls: VMThread) -> bool {
        tls.0 != collector::worker_marker()
    }

    fn mutator(tls: VMMutatorThread) -> &'static mut mmtk::Mutator<Binding> {
        Mutator::of(tls).inner()
    }

    fn mutators<'a>() -> Box<dyn Iterator<Item = &'a mut mmtk::Mutator<Binding>> + 'a> {
        Box::new(Mutator::all().into_iter().map(|mutator| mutator.inner()))
    }

    fn number_of_mutators() -> usize {
        Mutator::all().len()
    }
}

/// MMTk's own reference processor is switched off, so none of this is called.
impl ReferenceGlue<Binding> for Binding {
    type FinalizableType = ObjectReference;

    fn clear_referent(_: ObjectReference) {
        unreachable!()
    }

    fn get_referent(_: ObjectReference) -> Option<ObjectReference> {
        unreachable!()
    }

    fn set_referent(_: ObjectReference, _: ObjectReference) {
        unreachable!()
    }

    fn enqueue_references(_: &[ObjectReference], _: VMWorkerThread) {
        unreachable!()
    }
}
