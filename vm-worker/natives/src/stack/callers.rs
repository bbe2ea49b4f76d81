//! Finds the classes on whose behalf the library is running.

use vm_classfile::Hints;
use vm_runtime::library::error;
use vm_runtime::library::reflection::class::CONSTRUCTOR_ACCESSOR;
use vm_runtime::stack::JavaFrame;
use vm_runtime::{ClassRef, Handle, JavaResult, Thread, export, stack};

use crate::reflect::class_array;

export! {
    JVM_GetCallerClass => caller_class,
    JVM_GetClassContext => class_context,
    JVM_LatestUserDefinedLoader => latest_user_loader,
}

/// The newest frame is `getCallerClass` itself, and the next is the method that asks.
fn caller_class(thread: &Thread) -> JavaResult<Option<ClassRef>> {
    let mut frames = stack::frames(thread).skip(1);
    if frames.next().is_some_and(|asker| !asker.method.has_hint(Hints::CALLER_SENSITIVE)) {
        return Err(thread.throw(&error::INTERNAL, "CallerSensitive annotation expected at frame 1"));
    }
    Ok(frames.find(|frame| !frame.is_plumbing()).map(|frame| frame.method.holder))
}

fn class_context(thread: &Thread) -> JavaResult<Handle> {
    let frames = stack::frames(thread).filter(|frame| !frame.is_plumbing() && !frame.method.flags().is_native());
    class_array(thread, &frames.map(|frame| frame.method.holder).collect::<Vec<_>>())
}

fn latest_user_loader(thread: &Thread) -> JavaResult<Option<Handle>> {
    let is_reflective =
        |frame: &JavaFrame| frame.is_plumbing() || CONSTRUCTOR_ACCESSOR.is_supertype_of(&frame.method.holder);
    let mut loaders =
        stack::frames(thread).filter(|frame| !is_reflective(frame)).map(|frame| frame.method.holder.loader);
    Ok(loaders.find(|loader| !loader.is_privileged()).and_then(|loader| loader.object(thread)))
}
