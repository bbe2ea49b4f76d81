//! `AccessController`: the protection domains on the stack, down to the nearest `doPrivileged`.

use vm_runtime::library::reflection::{class, field, privileged_frame};
use vm_runtime::memory::allocate;
use vm_runtime::{Handle, JavaResult, Thread, export, library, stack};

export! {
    JVM_GetStackAccessControlContext => stack_context,
    JVM_GetInheritedAccessControlContext => inherited_context,
}

/// Null stands for system code that is privileged without a limit.
fn stack_context(thread: &Thread) -> JavaResult<Option<Handle>> {
    let mut domains: Vec<Handle> = Vec::new();
    let (mut is_privileged, mut limit) = (false, None);
    for frame in stack::frames(thread) {
        let mut class = Some(frame.method.holder);
        is_privileged = library::is_privilege_marker(&frame.method);
        if is_privileged {
            limit = stack::local_object(thread, frame.method, privileged_frame::CONTEXT_SLOT);
            class =
                stack::local_object(thread, frame.method, privileged_frame::CALLER_SLOT).map(Handle::mirrored_class);
        }
        let domain = class.and_then(|class| class.protection_domain(thread));
        domains.extend(domain.filter(|domain| domains.last() != Some(domain)));
        if is_privileged {
            break;
        }
    }
    if domains.is_empty() && is_privileged && limit.is_none() {
        return Ok(None);
    }
    let context = allocate::instantiate(thread, &*class::ACCESS_CONTEXT.load(thread)?)?;
    if !domains.is_empty() {
        let domains =
            allocate::array_of(thread, &*class::PROTECTION_DOMAIN.load(thread)?, domains, |domain| Ok(Some(domain)))?;
        context.set_reference(thread, &field::CONTEXT_DOMAINS, domains);
    }
    context.set_reference(thread, &field::CONTEXT_OF_PRIVILEGE, limit);
    context.set_value(thread, &field::CONTEXT_IS_PRIVILEGED, is_privileged.into());
    context.set_value(thread, &field::CONTEXT_IS_AUTHORIZED, true.into());
    Ok(Some(context))
}

fn inherited_context(thread: &Thread) -> JavaResult<Option<Handle>> {
    Ok(thread.current_thread(thread).and_then(|object| object.get_reference(thread, &field::THREAD_INHERITED_CONTEXT)))
}
