//! Calls a C function for the foreign function API.
//!
//! A `NativeEntryPoint` holds the address of a [`Signature`]. Level 4 reads that as it compiles, and places the arguments
//! itself. Every other caller comes through `linkToNative`'s frame, and they are placed here.

use smallvec::SmallVec;
use vm_classfile::Kind;
use vm_compiler::foreign::{Signature, Storage};
use vm_heap::Object;

use crate::arch::foreign;
use crate::arch::foreign::{DowncallHeader, Registers, Returned};
use crate::library::error;
use crate::library::foreign::{DOWNCALL_ADDRESS, NATIVE_ENTRY_POINT};
use crate::{Class, JavaResult, Method, Thread};

/// What the library keeps in its entry point, until it gives it to [`free`].
pub fn make(signature: Signature) -> usize {
    Box::into_raw(Box::new(signature)) as usize
}

/// # Safety
/// [`make`] gave the address, and its entry point is unreachable.
pub unsafe fn free(address: usize) {
    // SAFETY: it is a box that nothing else refers to.
    drop(unsafe { Box::from_raw(address as *mut Signature) });
}

/// `None` if the object is no entry point. The signature lasts while the object is reachable.
pub(crate) fn signature_of(entry_point: Object) -> Option<*const Signature> {
    if !NATIVE_ENTRY_POINT.is(&Class::of(entry_point)) {
        return None;
    }
    // SAFETY: the object has that field, which is a long.
    Some(unsafe { entry_point.load::<i64>(DOWNCALL_ADDRESS.offset as usize) } as *const Signature)
}

/// Returns the result's bits.
///
/// # Safety
/// `slots` are the arguments of this `linkToNative`, whose frame is the thread's newest.
pub(super) unsafe fn link_to_native(thread: &Thread, method: &Method, slots: *const u64) -> JavaResult<u64> {
    // SAFETY: the frame has that many slots, and nothing moves until the call.
    let mut slots = unsafe { std::slice::from_raw_parts(slots, method.argument_slots.into()) };
    // SAFETY: the last argument is a reference.
    let entry_point = thread.non_null(unsafe { Object::from_bits(slots[slots.len() - 1] as usize) })?;
    let Some(signature) = signature_of(entry_point) else {
        return Err(thread.throw(&error::UNSUPPORTED_OPERATION, "vm-worker has no foreign linker for this library"));
    };
    // SAFETY: the frame keeps the entry point reachable.
    let signature = unsafe { &*signature };
    let mut stack: SmallVec<[u64; 16]> = smallvec::smallvec![0; signature.stack_words()];
    let mut registers = Registers::default();
    let mut header = DowncallHeader { float_results: signature.float_results.into(), ..DowncallHeader::default() };
    for (&storage, &kind) in signature.arguments.iter().zip(&method.argument_kinds) {
        let word = match kind {
            Kind::Int => slots[0] as i32 as u64,
            Kind::Reference => slots[0].wrapping_add(slots[1]),
            _ => slots[0],
        };
        debug_assert!(signature.is_critical || kind != Kind::Reference, "only a critical call keeps an array in place");
        match storage {
            Storage::Integer(index) => registers.integers[usize::from(index)] = word,
            Storage::Float(index) => registers.floats[usize::from(index)] = f64::from_bits(word),
            Storage::Stack(index) => stack[usize::from(index)] = word,
            Storage::Target => header.target = word,
            Storage::ReturnBuffer => header.return_buffer = word,
            Storage::CapturedState => header.captured_state = word,
            Storage::Offset | Storage::Unused => {}
        }
        slots = &slots[kind.slots()..];
    }
    // SAFETY: the program vouches for the function's signature, and the library for the buffers.
    let returned = unsafe { perform(thread, &header, &registers, &stack, signature.is_critical) };
    thread.check_exception()?;
    Ok(match method.result_kind() {
        Some(Kind::Float | Kind::Double) => returned.floats[0].to_bits(),
        _ => returned.integers[0],
    })
}

/// # Safety
/// The target is a C function that takes these arguments, and the header's buffers are the library's.
#[inline(always)]
pub(crate) unsafe fn perform(
    thread: &Thread,
    header: &DowncallHeader,
    registers: &Registers,
    stack: &[u64],
    is_critical: bool,
) -> Returned {
    if !is_critical {
        thread.leave_vm();
    }
    // SAFETY: the function takes these arguments. Only a critical call has buffers in the heap, and that has not moved.
    let returned = unsafe {
        let returned = foreign::call(header.target, registers, stack);
        // Before the thread may wait for a safepoint, which would change it.
        if header.captured_state != 0 {
            (header.captured_state as *mut i32).write_unaligned(*libc::__errno_location());
        }
        if header.return_buffer != 0 {
            returned.store(header.return_buffer as *mut u64, header.float_results as u8);
        }
        returned
    };
    if !is_critical {
        thread.enter_vm();
    }
    returned
}
