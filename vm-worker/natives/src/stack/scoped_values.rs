//! Scoped values: each carrier's cache of them, and the search for bindings that an error has made the thread forget.

use vm_runtime::library::threads;
use vm_runtime::library::threads::BINDINGS_SLOT;
use vm_runtime::{Handle, JavaResult, Thread, export, stack};

export! {
    JVM_ScopedValueCache => |thread: &Thread| Ok(thread.scoped_value_cache()),
    JVM_SetScopedValueCache => set_cache,
    JVM_FindScopedValueBindings => find_bindings,
    // The methods that call it are never compiled, so their locals are there to be read.
    JVM_EnsureMaterializedForStackWalk_func => |_: &Thread| Ok(()),
}

fn set_cache(thread: &Thread, _: usize, cache: Option<Handle>) -> JavaResult<()> {
    thread.set_scoped_value_cache(cache);
    Ok(())
}

fn find_bindings(thread: &Thread) -> JavaResult<Option<Handle>> {
    let binder = stack::frames(thread).find(|frame| threads::binds_scoped_values(&frame.method));
    Ok(binder.and_then(|frame| stack::local_object(thread, frame.method, BINDINGS_SLOT)))
}
