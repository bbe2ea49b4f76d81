//! The natives of the foreign function and memory API, and of the Vector API.

use vm_runtime::library::error;
use vm_runtime::library::foreign::{STORAGE_INDEX, STORAGE_TYPE, UPCALL_ARGUMENTS, UPCALL_RESULTS};
use vm_runtime::memory::strings;
use vm_runtime::native::{Signature, Storage, downcall, upcall};
use vm_runtime::{Handle, JavaResult, Thread, jit, native};

use super::Unused;
use crate::declare::native_methods;
use crate::jni::invocation;

native_methods! {
    "jdk/internal/foreign/abi/NativeEntryPoint" {
        "registerNatives" => |_: &Thread| Ok(()),
        "makeDowncallStub" => make_downcall,
        "freeDowncallStub0" => free_downcall,
    }
    "jdk/internal/foreign/abi/UpcallLinker" {
        "registerNatives" => |_: &Thread| Ok(()),
        "makeUpcallStub" => make_upcall,
    }
    "jdk/internal/foreign/abi/UpcallStubs" {
        "registerNatives" => |_: &Thread| Ok(()),
        "freeUpcallStub0" => |_: &Thread, _: Unused, stub: usize| Ok(upcall::free(stub)),
    }
    "jdk/internal/misc/ScopedMemoryAccess" {
        "registerNatives" => |_: &Thread| Ok(()),
        "closeScope0" => close_scope,
    }
    // No compiler has the API's operations, so it runs its Java fallbacks and must rely on no extension.
    "jdk/internal/vm/vector/VectorSupport" {
        "registerNatives" => |_: &Thread| Ok(0_i32),
        "getMaxLaneCount" => |_: &Thread| Ok(-1_i32),
        "getCPUFeatures" => |thread: &Thread| strings::new(thread, ""),
    }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsForeignLinkerSupported() -> bool {
    true
}

/// Both arrays hold `VMStorage`s. A null one stands for the offset that goes with an array.
fn signature(thread: &Thread, arguments: Handle, results: Handle, is_critical: bool) -> JavaResult<Signature> {
    let storage = |storage: Option<Handle>| {
        let Some(storage) = storage else { return Ok(Storage::Offset) };
        let (storage_type, index) = (storage.get(&STORAGE_TYPE), storage.get(&STORAGE_INDEX));
        native::argument_storage(storage_type, index).ok_or_else(|| {
            thread.throw(
                &error::ILLEGAL_ARGUMENT,
                format!("no argument is passed in storage {index} of type {storage_type}"),
            )
        })
    };
    let arguments = arguments.references(thread).into_iter().map(storage).collect::<JavaResult<_>>()?;
    let mut float_results = 0;
    for (position, result) in results.references(thread).into_iter().enumerate() {
        if native::is_float_storage(thread.non_null(result)?.get(&STORAGE_TYPE)) {
            float_results |= 1 << position;
        }
    }
    Ok(Signature { arguments, float_results, is_critical })
}

/// The arguments' storages already say whether there is a return buffer or a state to capture, which on Linux is `errno`.
#[expect(clippy::too_many_arguments, reason = "they are the Java method's")]
fn make_downcall(
    thread: &Thread,
    _: Unused,
    _method_type: Unused,
    _abi: Unused,
    arguments: Handle,
    results: Handle,
    _needs_return_buffer: bool,
    _captured_state_mask: i32,
    needs_transition: bool,
) -> JavaResult<usize> {
    signature(thread, arguments, results, !needs_transition).map(downcall::make)
}

fn free_downcall(_: &Thread, _: Unused, address: usize) -> JavaResult<bool> {
    // SAFETY: the library's cleaner calls this once, for an entry point that has become unreachable.
    unsafe { downcall::free(address) };
    Ok(true)
}

/// The library throws `OutOfMemoryError` for zero.
fn make_upcall(thread: &Thread, _: Unused, handle: Handle, _abi: Unused, registers: Handle) -> JavaResult<usize> {
    let arguments = thread.non_null(registers.get_reference(thread, &UPCALL_ARGUMENTS))?;
    let results = thread.non_null(registers.get_reference(thread, &UPCALL_RESULTS))?;
    Ok(upcall::make(handle, signature(thread, arguments, results, false)?, attach_until_exit).unwrap_or(0))
}

/// It serves all three signatures: no argument matters, and the libraries that ask whether it succeeded are told yes.
fn close_scope(thread: &Thread) -> JavaResult<bool> {
    jit::scopes::close(thread);
    Ok(true)
}

/// A thread that C code has made stays attached after its first upcall, since attaching costs far more than a call.
fn attach_until_exit() {
    struct Attached;

    impl Drop for Attached {
        fn drop(&mut self) {
            invocation::detach();
        }
    }

    thread_local! {
        static ATTACHED: Attached = const { Attached };
    }

    invocation::attach_as_daemon();
    // An upcall from a later destructor of the thread finds this gone, and leaves the thread attached.
    let _ = ATTACHED.try_with(|_| ());
}
