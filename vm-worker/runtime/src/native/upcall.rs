//! C functions that call a method handle, for the foreign function API.
//!
//! The library's handle takes and gives primitives only, and has caught whatever the program's own handle throws.

use std::collections::BTreeMap;
use std::mem::MaybeUninit;

use parking_lot::Mutex;
use vm_classfile::Kind;
use vm_compiler::foreign::{Signature, Storage};
use vm_heap::Object;

use crate::arch::foreign;
use crate::arch::foreign::{Registers, ReturnBuffer, Returned};
use crate::code::cache;
use crate::jit::calls;
use crate::library::field;
use crate::{Handle, JavaResult, Meta, MethodRef, Root, Thread, exception, interpreter, process};

/// By the address of the stub, which holds the upcall's own.
static UPCALLS: Mutex<BTreeMap<usize, Box<Upcall>>> = Mutex::new(BTreeMap::new());

struct Upcall {
    handle: Root,
    signature: Signature,
    attach: fn(),
}

/// The address of a new C function, which calls `attach` on a thread that the VM does not know.
/// `None` if the code cache is full.
pub fn make(handle: Handle, signature: Signature, attach: fn()) -> Option<usize> {
    let upcall = Box::new(Upcall { handle: Root::new(handle), signature, attach });
    calls::make_stubs();
    let stub = cache::add_stub(&foreign::upcall_stub(enter, &*upcall))?;
    UPCALLS.lock().insert(stub, upcall);
    Some(stub)
}

/// Says whether [`make`] gave this address.
pub fn free(stub: usize) -> bool {
    let Some(upcall) = UPCALLS.lock().remove(&stub) else { return false };
    cache::free(stub);
    drop(upcall);
    true
}

/// # Safety
/// C code has called the upcall's stub with these arguments.
unsafe extern "C" fn enter(
    upcall: *const Upcall,
    registers: &Registers,
    stack: *const u64,
    returned: &mut MaybeUninit<Returned>,
) {
    if Thread::with_current(|_| ()).is_none() {
        // SAFETY: the stub has not been freed.
        unsafe { ((*upcall).attach)() };
    }
    let results = Thread::with_current(|thread| {
        assert!(thread.enter_vm(), "wrong thread state for upcall: a critical function must not call back");
        let results = thread.scope(|| {
            // As in HotSpot, what JNI has left pending is dropped.
            thread.take_exception();
            // SAFETY: the stub has not been freed, and the arguments are those of its signature.
            unsafe { call(thread, upcall, registers, stack) }.unwrap_or_else(|_| end_uncaught(thread))
        });
        thread.leave_vm();
        results
    });
    returned.write(results.unwrap_or_else(|| process::fail("Could not attach a thread for an upcall")));
}

/// The C caller has no way to hear of an exception, and must not go on without a result.
#[cold]
fn end_uncaught(thread: &Thread) -> ! {
    process::fail(&format!("Uncaught exception in an upcall: {}", exception::describe_pending(thread)))
}

/// # Safety
/// As for [`enter`].
#[inline]
unsafe fn call(
    thread: &Thread,
    upcall: *const Upcall,
    registers: &Registers,
    stack: *const u64,
) -> JavaResult<Returned> {
    thread.check_stack()?;
    // SAFETY: it is live now. The handle may free it, so it is not used once the arguments have been read.
    let Upcall { handle, signature, .. } = unsafe { &*upcall };
    let handle = handle.object().expect("the root holds the handle");
    // SAFETY: the library gave `make` a method handle.
    let (method, float_results) = (unsafe { entry_of(handle) }, signature.float_results);
    let mut buffer = None;
    let primitives = signature.arguments.iter().map(|&storage| match storage {
        Storage::Integer(index) => registers.integers[usize::from(index)],
        Storage::Float(index) => registers.floats[usize::from(index)].to_bits(),
        // SAFETY: the C caller has passed that word.
        Storage::Stack(index) => unsafe { stack.add(index.into()).read() },
        Storage::ReturnBuffer => std::ptr::from_mut(buffer.insert(ReturnBuffer::new())) as u64,
        other => unreachable!("an upcall has no argument in {other:?}"),
    });
    let mut arguments = std::iter::once(handle.address() as u64).chain(primitives);
    let next = |kind: Kind| {
        let bits = arguments.next().expect("there is a storage for each parameter");
        // C leaves the upper half undefined.
        if kind.slots() == 2 || kind == Kind::Reference { bits } else { (bits as u32).into() }
    };
    // SAFETY: the form takes its handle, and then primitives only, as the library has checked. Nothing has moved.
    let bits = unsafe { interpreter::call_with_bits(thread, method, next) }?;
    Ok(match (&buffer, method.result_kind()) {
        (Some(buffer), _) => buffer.load(float_results),
        (None, None) => Returned::nothing(registers),
        (None, Some(_)) => Returned::single(bits),
    })
}

/// What `invokeBasic` would call. The library may replace a handle's form by a faster one.
///
/// # Safety
/// The object is a method handle.
#[inline]
unsafe fn entry_of(handle: Object) -> MethodRef {
    // SAFETY: a handle has a form, which its constructor has prepared, and so has a resolved member.
    let method = unsafe {
        let form = handle.slot(field::HANDLE_FORM.offset as usize).get();
        let member = form.and_then(|form| form.slot(field::FORM_ENTRY.offset as usize).get());
        member.and_then(|member| Meta::from_address(member.load(field::MEMBER_METHOD.offset as usize)))
    };
    method.expect("a handle's form is prepared")
}
