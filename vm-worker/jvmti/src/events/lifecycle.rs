//! The events of the VM's life, of threads, of monitors and of collections.

use vm_runtime::library::error;
use vm_runtime::{Handle, JavaResult, Thread, events};

use super::{Event, audience, post, update_watches};
use crate::environment::{self, Phase};
use crate::{abi, tags, target};

/// The flags of `ResourceExhausted`.
const OUT_OF_MEMORY_ERROR: usize = 1;
const JAVA_HEAP: usize = 2;

pub(super) fn subscribe() {
    events::THREAD_STARTED.subscribe(|thread, _, _| post(thread, Event::ThreadStart, &[]));
    events::THREAD_ENDING.subscribe(|thread, java_thread| thread_ending(thread, java_thread, Event::ThreadEnd));
    events::VIRTUAL_THREAD_STARTED.subscribe(|thread, _| post(thread, Event::VirtualThreadStart, &[]));
    events::VIRTUAL_THREAD_ENDING.subscribe(|thread, it| thread_ending(thread, it, Event::VirtualThreadEnd));
    events::MONITOR_CONTENDED.subscribe(|thread, it| post(thread, Event::MonitorContendedEnter, &[it.object.into()]));
    events::MONITOR_ENTERED
        .subscribe(|thread, _, it| post(thread, Event::MonitorContendedEntered, &[it.object.into()]));
    events::MONITOR_WAITING.subscribe(|thread, object, timeout| {
        post(thread, Event::MonitorWait, &[object.into(), (timeout.unwrap_or_default().as_millis() as usize).into()]);
    });
    events::MONITOR_WAITED.subscribe(|thread, _, wait| {
        post(thread, Event::MonitorWaited, &[wait.object.into(), wait.has_timed_out.into()])
    });
    events::COLLECTION_STARTED.subscribe(|| post_bare(Event::CollectionStart));
    events::COLLECTION_ENDED.subscribe(|_, _| post_bare(Event::CollectionFinish));
    events::DUMP_REQUESTED.subscribe(|thread| thread.in_foreign_call(|| post_bare(Event::DataDumpRequest)));
    vm_runtime::exception::OUT_OF_MEMORY.subscribe(memory_exhausted);
}

fn post_bare(event: Event) {
    for environment in environment::all().filter(|it| event.may_be_wanted() && it.wants(event, None)) {
        environment.call_bare(event, 0);
    }
}

fn post_without_thread(thread: &Thread, event: Event) {
    for environment in audience(thread, event) {
        environment.call(thread, event, &[]);
    }
}

pub fn vm_started(thread: &Thread) {
    post_without_thread(thread, Event::VmStart);
}

/// A debugger sees only linked classes, and counts on finding these and their superclasses, as it does on HotSpot.
fn link_common_exceptions(thread: &Thread) -> JavaResult<()> {
    [
        &error::ARITHMETIC,
        &error::ARRAY_STORE,
        &error::CLASS_CAST,
        &error::ILLEGAL_ARGUMENT,
        &error::ILLEGAL_MONITOR_STATE,
        &error::NULL_POINTER,
        &error::STACK_OVERFLOW,
    ]
    .into_iter()
    .try_for_each(|class| class.load(thread)?.link(thread))
}

pub fn vm_initialized(thread: &Thread) {
    update_watches(thread);
    if Event::ObjectFree.may_be_wanted() && tags::start_reporter(thread).is_err() {
        vm_runtime::process::fail("Could not start the thread that reports freed objects");
    }
    if Event::VmInit.may_be_wanted() && link_common_exceptions(thread).is_err() {
        vm_runtime::process::fail("Could not link the common exceptions");
    }
    post(thread, Event::VmInit, &[]);
    post(thread, Event::ThreadStart, &[]);
}

pub fn vm_dying(thread: &Thread) {
    if environment::phase() == Phase::Live {
        tags::report_freed(thread);
        post_without_thread(thread, Event::VmDeath);
    }
}

fn thread_ending(thread: &Thread, java_thread: Handle, event: Event) {
    post(thread, event, &[]);
    let mut was_known = false;
    for environment in environment::all() {
        was_known |= environment
            .threads
            .lock()
            .remove(&target::id_of(java_thread))
            .is_some_and(|it| it.enabled != 0 || !it.frame_pops.is_empty());
    }
    if was_known {
        update_watches(thread);
    }
}

fn memory_exhausted(thread: &Thread, message: &str) {
    let description = abi::c_text(message);
    for environment in audience(thread, Event::ResourceExhausted) {
        let arguments = [
            OUT_OF_MEMORY_ERROR | if message.contains("heap space") { JAVA_HEAP } else { 0 },
            0,
            description.as_ptr() as usize,
        ]
        .map(Into::into);
        environment.call(thread, Event::ResourceExhausted, &arguments);
    }
}
