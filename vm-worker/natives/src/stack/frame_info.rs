//! How a `StackWalker`'s frame object names its method: through a `MemberName` up to 21, and then a `ResolvedMethodName`.

use vm_classfile::Hints;
use vm_runtime::library::class::RESOLVED_METHOD;
use vm_runtime::library::reflection::{class, field, member_flags};
use vm_runtime::link::handles;
use vm_runtime::memory::{allocate, strings};
use vm_runtime::{Handle, JavaResult, Meta, MethodRef, Thread, export};

use crate::invoke::member;

export! {
    JVM_ExpandStackFrameInfo => expand,
}

/// Fills the buffer's element at `index` for a walk that wants only classes.
pub(super) fn set_class(thread: &Thread, buffer: Handle, index: usize, method: MethodRef) -> JavaResult<()> {
    let mirror = method.holder.java_class(thread);
    if class::CLASS_FRAME.is_present() {
        describe(thread, thread.non_null(buffer.element(thread, index).reference())?, mirror, method);
    } else {
        buffer.set_element(thread, index, mirror);
    }
    Ok(())
}

pub(super) fn set_method(thread: &Thread, info: Handle, method: MethodRef) -> JavaResult<()> {
    if class::CLASS_FRAME.is_present() {
        let resolved = allocate::instantiate(thread, &*RESOLVED_METHOD.load(thread)?)?;
        resolved.set_reference(thread, &field::RESOLVED_HOLDER, method.holder.java_class(thread));
        resolved.set(&field::RESOLVED_TARGET, method.address());
        describe(thread, info, resolved, method);
    } else {
        member::set_method(thread, thread.non_null(info.get_reference(thread, &field::FRAME_MEMBER))?, method, None);
    }
    Ok(())
}

fn describe(thread: &Thread, info: Handle, class_or_method: Handle, method: MethodRef) {
    // The library keeps a bit of its own above the member's.
    let mut flags = info.get::<i32>(&field::FRAME_FLAGS) & -1 << member_flags::KIND_SHIFT;
    flags |= i32::from(method.flags().bits());
    if method.has_hint(Hints::CALLER_SENSITIVE) {
        flags |= member_flags::CALLER_SENSITIVE;
    }
    if method.is_hidden() {
        flags |= member_flags::HIDDEN;
    }
    info.set(&field::FRAME_FLAGS, flags);
    info.set_reference(thread, &field::FRAME_CLASS_OR_METHOD, class_or_method);
}

pub(super) fn method(thread: &Thread, info: Handle) -> JavaResult<MethodRef> {
    let method = if class::CLASS_FRAME.is_present() {
        let resolved = thread.non_null(info.get_reference(thread, &field::FRAME_CLASS_OR_METHOD))?;
        // SAFETY: only `set_method` sets the field, and the object keeps the method's class loaded.
        unsafe { Meta::from_address(resolved.get(&field::RESOLVED_TARGET)) }
    } else {
        info.get_reference(thread, &field::FRAME_MEMBER).and_then(handles::member_method)
    };
    thread.non_null(method)
}

/// The library may have replaced the descriptor with a `MethodType` already.
fn expand(thread: &Thread, info: Handle) -> JavaResult<()> {
    let method = method(thread, info)?;
    info.set_reference(thread, &field::FRAME_NAME, strings::new_interned(thread, method.name())?);
    if info.get_reference(thread, &field::FRAME_TYPE).is_none() {
        info.set_reference(thread, &field::FRAME_TYPE, strings::new(thread, method.descriptor())?);
    }
    Ok(())
}
