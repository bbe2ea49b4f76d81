//! The natives of `java.lang.invoke`.

pub(crate) mod member;
mod resolve;

use std::sync::atomic::{Ordering, fence};

use vm_runtime::jit::dependencies;
use vm_runtime::library::{class, error};
use vm_runtime::native::{Function, thunk};
use vm_runtime::{Handle, JavaResult, Method, Thread};

use crate::declare::native_methods;

// The library asks for bootstrap arguments (`copyOutBootstrapArguments`) only of a VM that does not pass them all.
native_methods! {
    "java/lang/invoke/MethodHandleNatives" {
        "registerNatives" => |_: &Thread| Ok(()),
        "init" => member::init,
        "expand" => member::expand,
        "resolve" => resolve::resolve,
        "objectFieldOffset" => member::field_offset,
        "staticFieldOffset" => member::field_offset,
        "staticFieldBase" => member::static_field_base,
        "getMemberVMInfo" => member::dispatch_info,
        "setCallSiteTargetNormal" => set_target,
        "setCallSiteTargetVolatile" => set_target,
        // Dependencies are kept by the call site, not by its context.
        "clearCallSiteContext" => |_: &Thread| Ok(()),
        // The VM offers no constants for the library's assertions to compare.
        "getNamedCon" => |_: &Thread| Ok(0),
    }
    "java/lang/invoke/MethodHandle" {
        "invoke" => refuse_reflection,
        "invokeExact" => refuse_reflection,
    }
    "jdk/internal/foreign/abi/ProgrammableInvoker" {
        "registerNatives" => refuse_foreign_linker,
    }
    "jdk/internal/foreign/abi/ProgrammableUpcallHandler" {
        "registerNatives" => refuse_foreign_linker,
    }
}

fn set_target(thread: &Thread, _: usize, site: Handle, target: Handle) -> JavaResult<()> {
    dependencies::set_call_site_target(thread, site, target);
    fence(Ordering::SeqCst);
    Ok(())
}

/// Bytecode never reaches these methods: each call is linked to an adapter.
fn refuse_reflection(thread: &Thread) -> JavaResult<Handle> {
    Err(thread.throw(&error::UNSUPPORTED_OPERATION, "cannot reflectively invoke MethodHandle"))
}

/// Likewise for each access mode of `VarHandle`.
pub(crate) fn find_access_mode(method: &Method) -> Option<Function> {
    let refuse = |thread: &Thread| -> JavaResult<Handle> {
        Err(thread.throw(&error::UNSUPPORTED_OPERATION, "VarHandle access mode methods cannot be invoked reflectively"))
    };
    class::VAR_HANDLE.is(&method.holder).then(|| thunk(refuse))
}

fn refuse_foreign_linker(thread: &Thread) -> JavaResult<()> {
    Err(thread.throw(&error::UNSATISFIED_LINK, "vm-worker does not implement the foreign linker; use JNI"))
}
