//! Scoped values: each carrier's cache of them, and the search for bindings that an error has made the thread forget.

use vm_runtime::library::threads::{self, BINDINGS_SLOT, SCOPED_VALUE_CACHE};
use vm_runtime::{Handle, JavaResult, Thread, export, stack};

export! {
    JVM_ScopedValueCache => cache,
    JVM_SetScopedValueCache => set_cache,
    JVM_FindScopedValueBindings => find_bindings,
    // The methods that call it are never compiled, so their locals are there to be read.
    JVM_EnsureMaterializedForStackWalk_func => |_: &Thread| Ok(()),
}

fn cache(thread: &Thread) -> JavaResult<Option<Handle>> {
    Ok(thread.java_thread(thread).and_then(|carrier| carrier.get_reference(thread, &SCOPED_VALUE_CACHE)))
}

fn set_cache(thread: &Thread, _: usize, cache: Option<Handle>) -> JavaResult<()> {
    thread.non_null(thread.java_thread(thread))?.set_reference(thread, &SCOPED_VALUE_CACHE, cache);
    Ok(())
}

fn find_bindings(thread: &Thread) -> JavaResult<Option<Handle>> {
    let binder = stack::frames(thread).find(|frame| threads::binds_scoped_values(&frame.method));
    Ok(binder.and_then(|frame| stack::local_object(thread, frame.method, BINDINGS_SLOT)))
}
