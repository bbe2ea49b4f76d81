//! Calls a native method's C function.

use vm_classfile::{BasicType, Hints, Kind};
use vm_heap::{Object, Slot};

use super::{bind, downcall};
use crate::arch::calls::Arguments;
use crate::library::foreign::LINK_TO_NATIVE;
use crate::thread::monitor;
use crate::{JavaResult, Method, Thread, narrow};

unsafe extern "C" {
    static __executable_start: u8;
    static etext: u8;
}

#[inline]
fn is_ours(function: usize) -> bool {
    (&raw const __executable_start as usize..&raw const etext as usize).contains(&function)
}

/// Returns the result's bits.
///
/// # Safety
/// `slots` are the arguments in the method's frame, which is the thread's newest.
#[inline]
pub(crate) unsafe fn call(thread: &Thread, method: &Method, slots: *const u64) -> JavaResult<u64> {
    if method.has_hint(Hints::HIDDEN) && method.name() == LINK_TO_NATIVE {
        // SAFETY: the slots are that method's arguments.
        return unsafe { downcall::link_to_native(thread, method, slots) };
    }
    let function = bind::function_of(thread, method)?;
    thread.scope(|| {
        // SAFETY: the frame holds a value of each argument's kind.
        let object_at = |slot: usize| unsafe { Object::from_bits(*slots.add(slot) as usize) };
        let this = if method.is_static() { method.holder.mirror.object() } else { object_at(0) };
        let this = this.expect("the caller checked the receiver");
        // A handle of its own, since C code may delete the one that it is given.
        let lock = method.flags().is_synchronized().then(|| thread.handle(this));
        let mut arguments = Arguments::new();
        arguments.push_integer(std::ptr::from_ref(thread) as u64);
        arguments.push_integer(thread.handle(this).address() as u64);
        let mut slot = usize::from(!method.is_static());
        for parameter in &method.info.signature.parameters {
            match parameter.kind() {
                Kind::Reference => {
                    arguments.push_integer(object_at(slot).map_or(0, |o| thread.handle(o).address() as u64))
                }
                // SAFETY: as above.
                kind => arguments.push(kind, unsafe { *slots.add(slot) }),
            }
            slot += parameter.kind().slots();
        }
        // SAFETY: by JNI's rules the function has the method's signature.
        let call = || unsafe { arguments.call(thread, function, method.result_kind()) };
        let run = || {
            if is_ours(function) {
                return call();
            }
            thread.handles.in_call_frame(|| {
                thread.leave_vm();
                let bits = call();
                thread.enter_vm();
                bits
            })
        };
        let bits = if let Some(lock) = lock { monitor::synchronized(thread, lock, run) } else { run() };
        thread.check_exception()?;
        thread.check_fault()?;
        Ok(match method.info.signature.result {
            // SAFETY: a reference that C returns is a slot's address.
            Some(BasicType::Reference) if bits != 0 => Object::bits(unsafe { Slot::root(bits as _) }.get()) as u64,
            Some(BasicType::Boolean) => u64::from(bits as u8 != 0),
            Some(basic_type) => narrow(basic_type, bits),
            None => 0,
        })
    })
}
