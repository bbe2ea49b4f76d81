//! Tells the compiler where this VM keeps things.

use std::mem::offset_of;
use std::sync::LazyLock;

use vm_compiler::abi;
use vm_compiler::abi::{Abi, ClassOffsets, LibraryOffsets, ThreadOffsets};
use vm_heap::{Mutator, layout};

use crate::library::field;
use crate::thread::sampling;
use crate::{Class, Method, Thread, flags};

const _: () = {
    assert!(abi::LOCK_OFFSET as usize == layout::LOCK && abi::HASH_OFFSET as usize == layout::HASH);
    assert!(abi::CLASS_OFFSET as usize == layout::CLASS && abi::OBJECT_ALIGNMENT as usize == layout::ALIGNMENT);
    assert!(abi::ARRAY_LENGTH_OFFSET as usize == layout::ARRAY_LENGTH);
    assert!(abi::UNLOGGED_BIT as u32 == layout::UNLOGGED);
    assert!(abi::ARRAY_BASE_OFFSET as usize == layout::ARRAY_BASE);
};

macro_rules! offset {
    ($type:ty, $($field:ident).+) => {
        offset_of!($type, $($field).+) as i32
    };
}

pub(super) static ABI: LazyLock<Abi> = LazyLock::new(|| Abi {
    compressed_references: vm_heap::compressed_references(),
    has_write_barrier: vm_heap::is_generational(),
    cards: abi::CardTable {
        covered: vm_heap::cards().covered(),
        shift: vm_heap::Cards::SHIFT,
        address: vm_heap::cards().table_address(),
        dirty: vm_heap::Cards::DIRTY,
    },
    thread: ThreadOffsets {
        pending_exception: offset!(Thread, stack.pending_exception),
        stack_limit: offset!(Thread, shared.stack_limit),
        allocation_cursor: offset!(Thread, mutator) + Mutator::CURSOR_OFFSET as i32,
        // The stress modes take their chances in the runtime.
        allocation_limit: match flags::GC_A_LOT.get() || flags::DEOPTIMIZE_A_LOT.get() {
            true => offset!(Thread, no_room),
            false => offset!(Thread, mutator) + Mutator::LIMIT_OFFSET as i32,
        },
        lock_token: offset!(Thread, stack.lock_token),
        java_thread: offset!(Thread, shared.current_thread),
        carrier_thread: offset!(Thread, shared.java_thread),
        critical_sections: offset!(Thread, stack.critical_sections),
        scoped_value_cache: offset!(Thread, scoped_value_cache),
        result: offset!(Thread, call_result),
        exit_buffer: offset!(Thread, exit_buffer),
        sample_countdowns: sampling::INTERVAL.map(|_| offset_of!(Thread, allocation_sampling.countdowns) as i32),
    },
    class: ClassOffsets {
        mirror_slot: offset!(Class, mirror_slot),
        component: offset!(Class, component),
        superclass: offset!(Class, superclass),
        array: offset!(Class, array),
        check_offset: offset!(Class, check_offset),
        modifiers: offset!(Class, modifiers),
        access_flags: offset!(Class, access_flags),
        category: offset!(Class, category),
        initialized: offset!(Class, initialized),
        has_finalizer: offset!(Class, has_finalizer),
    },
    method_entry: offset!(Method, entry),
    method_dispatch_offset: offset!(Method, dispatch_offset),
    fields: LibraryOffsets {
        mirror_class: layout::MIRROR_CLASS as i32,
        handle_form: field::HANDLE_FORM.offset as i32,
        form_entry: field::FORM_ENTRY.offset as i32,
        member_method: field::MEMBER_METHOD.offset as i32,
        referent: field::REFERENT.offset as i32,
    },
});
