//! The events of classes, and the hook through which agents change class files.

use std::borrow::Cow;

use vm_runtime::events::{ClassBytes, ClassSource};
use vm_runtime::library::agents::TRANSFORMED_BY_AGENT;
use vm_runtime::{ClassRef, Thread, events};

use super::{Event, audience, post};
use crate::abi;
use crate::capabilities::Capabilities;
use crate::environment::{self, Environment};

pub(super) fn subscribe() {
    events::CLASS_BYTES_READ.subscribe(|thread, source, bytes| {
        transform_once(thread, source, bytes);
        retransform(thread, source, bytes);
    });
    events::CLASS_DEFINED.subscribe(|thread, class, _| post_class(thread, Event::ClassLoad, class));
    events::CLASS_LINKED.subscribe(|thread, class| post_class(thread, Event::ClassPrepare, class));
    events::NATIVE_PREFIXES.subscribe(|| environment::all().flat_map(|it| it.native_prefixes.lock().clone()).collect());
}

fn post_class(thread: &Thread, event: Event, class: ClassRef) {
    if event.may_be_wanted() {
        thread.scope(|| post(thread, event, &[class.java_class(thread).into()]));
    }
}

/// Asks the agents that cannot retransform. Their changes are part of what a retransformation starts from.
pub fn transform_once(thread: &Thread, source: &ClassSource, bytes: &mut ClassBytes) {
    for environment in audience(thread, Event::ClassFileLoadHook).filter(|it| !it.has(Capabilities::RETRANSFORM)) {
        if let Some(changed) = ask(environment, thread, source, &bytes.base) {
            bytes.base = Cow::Owned(changed);
        }
    }
}

pub fn retransform(thread: &Thread, source: &ClassSource, bytes: &mut ClassBytes) {
    for environment in audience(thread, Event::ClassFileLoadHook).filter(|it| it.has(Capabilities::RETRANSFORM)) {
        if let Some(changed) = ask(environment, thread, source, bytes.current()) {
            bytes.retransformed = Some(changed);
        }
    }
}

fn ask(environment: &Environment, thread: &Thread, source: &ClassSource, bytes: &[u8]) -> Option<Vec<u8>> {
    let name = source.name.map(abi::c_text);
    let (mut length, mut changed) = (0_i32, std::ptr::null_mut::<u8>());
    let (length_place, changed_place) = (&raw mut length as usize, &raw mut changed as usize);
    thread.scope(|| {
        let arguments = [
            source.redefined.map(|class| class.java_class(thread)).into(),
            source.loader.object(thread).into(),
            name.as_ref().map_or(0, |name| name.as_ptr() as usize).into(),
            source.protection_domain.into(),
            bytes.len().into(),
            (bytes.as_ptr() as usize).into(),
            length_place.into(),
            changed_place.into(),
        ];
        environment.call(thread, Event::ClassFileLoadHook, &arguments);
    });
    if changed.is_null() {
        return None;
    }
    // SAFETY: the agent has got that many bytes from `Allocate`, and hands them over.
    let copy = unsafe {
        let copy = std::slice::from_raw_parts(changed, length.max(0) as usize).to_vec();
        libc::free(changed.cast());
        copy
    };
    let_module_read_agents(thread, source);
    Some(copy)
}

/// The new code is likely to call the agent's own classes, which are in unnamed modules.
fn let_module_read_agents(thread: &Thread, source: &ClassSource) {
    let package = source.name.and_then(|name| source.loader.find_package(name.rsplit_once('/')?.0));
    let Some(module) = package.map(|package| package.module).filter(|module| module.name.is_some()) else { return };
    if module.reads.read().modules.contains(&vm_runtime::Loader::boot().unnamed_module) {
        return;
    }
    // First, since the call may load classes of this very module.
    module.reads.write().modules.insert(vm_runtime::Loader::boot().unnamed_module);
    thread.scope(|| {
        let pending = thread.take_exception();
        // If it fails, the class gets an `IllegalAccessError` when it makes such a call.
        let _ = TRANSFORMED_BY_AGENT.call(thread, &[module.object(thread).into()]);
        thread.take_exception();
        if let Some(exception) = pending {
            let _ = thread.throw_object(exception);
        }
    });
}
