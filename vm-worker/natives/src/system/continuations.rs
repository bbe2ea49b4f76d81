//! The natives of `Continuation` and `VirtualThread`.

use vm_runtime::events::Channel;
use vm_runtime::memory::strings;
use vm_runtime::thread::monitor::unblocking;
use vm_runtime::{Handle, JavaResult, Thread, continuation, events, export};

use super::Unused;
use crate::declare::native_methods;

export! {
    JVM_SetCurrentThread => set_current_thread,
    JVM_TakeVirtualThreadListToUnblock => |thread: &Thread| Ok(unblocking::take(thread)),
    JVM_VirtualThreadPinnedEvent => report_pinned,
    // The table below has the methods.
    JVM_RegisterContinuationMethods => |_: &Thread| Ok(()),
    JVM_VirtualThreadStart => |thread: &Thread, this: Handle| report(thread, &events::VIRTUAL_THREAD_STARTED, this),
    JVM_VirtualThreadEnd => |thread: &Thread, this: Handle| report(thread, &events::VIRTUAL_THREAD_ENDING, this),
    // Agents learn of a mount when the current thread changes, and see the library's frames around it.
    JVM_VirtualThreadDisableSuspend => |_: &Thread| Ok(()),
    JVM_VirtualThreadHideFrames => |_: &Thread| Ok(()),
    JVM_VirtualThreadMount => |_: &Thread| Ok(()),
    JVM_VirtualThreadUnmount => |_: &Thread| Ok(()),
}

native_methods! {
    "jdk/internal/vm/Continuation" {
        "enterSpecial" => |thread: &Thread, _: Unused, this: Handle, is_started: bool, is_virtual_thread: bool| {
            continuation::run(thread, this, is_started, is_virtual_thread)
        },
        "doYield" => |thread: &Thread| Ok(continuation::yield_innermost(thread)? as i32),
        "isPinned0" => |thread: &Thread, _: Unused, scope: Option<Handle>| {
            Ok(continuation::pin_in_scope(thread, scope).map_or(0, |pin| pin as i32))
        },
        "pin" => continuation::enter_critical_section,
        "unpin" => continuation::leave_critical_section,
    }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsContinuationsSupported() -> bool {
    vm_runtime::flags::VM_CONTINUATIONS.get()
}

fn report(thread: &Thread, channel: &Channel<fn(&Thread, Handle)>, virtual_thread: Handle) -> JavaResult<()> {
    for listener in channel.listeners() {
        listener(thread, virtual_thread);
    }
    Ok(())
}

fn set_current_thread(thread: &Thread, _: Unused, java_thread: Handle) -> JavaResult<()> {
    thread.set_current_thread(java_thread);
    Ok(())
}

fn report_pinned(thread: &Thread, _: Unused, operation: Handle) -> JavaResult<()> {
    continuation::report_pinned(thread, &strings::to_text(thread, operation));
    Ok(())
}
