//! The natives of `java.lang.ref`. Collections stop the world, so a referent is read and cleared like any field.

use vm_runtime::library::field;
use vm_runtime::memory::collection;
use vm_runtime::{Handle, JavaResult, Thread, export};

use crate::declare::native_methods;

export! {
    JVM_GetAndClearReferencePendingList => |thread: &Thread| Ok(collection::take_pending_references(thread)),
    JVM_HasReferencePendingList => |_: &Thread| Ok(collection::has_pending_references()),
    JVM_IsFinalizationEnabled => |_: &Thread| Ok(!vm_runtime::process::options().disables_finalization),
    // It feeds only statistics that the VM does not keep.
    JVM_ReportFinalizationComplete => |_: &Thread| Ok(()),
    JVM_PhantomReferenceRefersTo => refers_to,
    JVM_ReferenceClear => clear,
    JVM_ReferenceRefersTo => refers_to,
    JVM_WaitForReferencePendingList => wait_for_pending,
}

// `ThreadLocal` and `WeakHashMap` call these on their fast paths.
native_methods! {
    "java/lang/ref/Reference" {
        "refersTo0" => refers_to,
        "clear0" => clear,
    }
}

fn refers_to(thread: &Thread, this: Handle, object: Option<Handle>) -> JavaResult<bool> {
    Ok(this.get_reference(thread, &field::REFERENT) == object)
}

fn clear(thread: &Thread, this: Handle) -> JavaResult<()> {
    this.set_reference(thread, &field::REFERENT, None);
    Ok(())
}

fn wait_for_pending(thread: &Thread) -> JavaResult<()> {
    collection::wait_for_pending_references(thread);
    Ok(())
}
