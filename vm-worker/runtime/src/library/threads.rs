//! The attributes of a platform thread's `java.lang.Thread`.
//!
//! On 17 they are the thread's own fields. Later libraries keep them in a holder, which a virtual thread lacks, as does
//! a thread whose constructor has not run. Such a thread reads as a daemon of normal priority that has not started.

use super::class::{THREAD, THREAD_GROUP};
use super::{KnownField, field};
use crate::library::is_privilege_marker;
use crate::memory::strings;
use crate::{Handle, Thread, known_classes, known_fields, known_methods};

pub(crate) const NORMAL_PRIORITY: i32 = 5;

known_classes! {
    FIELD_HOLDER = "java/lang/Thread$FieldHolder" in 21..;
    BASE_VIRTUAL_THREAD = "java/lang/BaseVirtualThread" in 21..;
    SCOPED_VALUE_CARRIER = "java/lang/ScopedValue$Carrier" in 21..;
}

known_fields! {
    HOLDER = THREAD, "holder" in 21..;
    STILLBORN = THREAD, "stillborn" in ..=17;
    SCOPED_VALUE_BINDINGS = THREAD, "scopedValueBindings" in 21..;
    OWN_GROUP = THREAD, "group" in ..=17;
    OWN_STATUS = THREAD, "threadStatus" in ..=17;
    OWN_DAEMON = THREAD, "daemon" in ..=17;
    OWN_PRIORITY = THREAD, "priority" in ..=17;
    OWN_STACK_SIZE = THREAD, "stackSize" in ..=17;
    HELD_GROUP = FIELD_HOLDER, "group";
    HELD_STATUS = FIELD_HOLDER, "threadStatus";
    HELD_DAEMON = FIELD_HOLDER, "daemon";
    HELD_PRIORITY = FIELD_HOLDER, "priority";
    HELD_STACK_SIZE = FIELD_HOLDER, "stackSize";
}

known_methods! {
    GROUP_ADD = THREAD_GROUP, "add", "(Ljava/lang/Thread;)V" in ..=17;
    NAMED_INIT = THREAD, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
    NUMBERED_INIT = THREAD, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V";
}

/// The local variable in which a `runWith` of `Thread` or `ScopedValue.Carrier` keeps the bindings.
pub const BINDINGS_SLOT: u16 = 1;

/// The field in the thread itself, and that in its holder.
type Attribute = (&'static KnownField, &'static KnownField);

static GROUP: Attribute = (&OWN_GROUP, &HELD_GROUP);
static STATUS: Attribute = (&OWN_STATUS, &HELD_STATUS);
static DAEMON: Attribute = (&OWN_DAEMON, &HELD_DAEMON);
static PRIORITY: Attribute = (&OWN_PRIORITY, &HELD_PRIORITY);
static STACK_SIZE: Attribute = (&OWN_STACK_SIZE, &HELD_STACK_SIZE);

fn locate(reader: &Thread, java_thread: Handle, (own, held): Attribute) -> Option<(Handle, &'static KnownField)> {
    if HOLDER.is_declared() {
        Some((java_thread.get_reference(reader, &HOLDER)?, held))
    } else {
        Some((java_thread, own))
    }
}

fn read<T: vm_heap::Primitive + Send>(reader: &Thread, java_thread: Handle, attribute: Attribute) -> Option<T> {
    reader.scope(|| locate(reader, java_thread, attribute).map(|(owner, field)| owner.get(field)))
}

fn write<T: vm_heap::Primitive>(writer: &Thread, java_thread: Handle, attribute: Attribute, value: T) {
    writer.scope(|| {
        if let Some((owner, field)) = locate(writer, java_thread, attribute) {
            owner.set(field, value);
        }
    });
}

pub fn group(reader: &Thread, java_thread: Handle) -> Option<Handle> {
    locate(reader, java_thread, GROUP).and_then(|(owner, field)| owner.get_reference(reader, field))
}

/// JVMTI's state bits.
pub fn status(reader: &Thread, java_thread: Handle) -> i32 {
    read(reader, java_thread, STATUS).unwrap_or(0)
}

pub fn set_status(writer: &Thread, java_thread: Handle, status: i32) {
    write(writer, java_thread, STATUS, status);
}

pub fn is_daemon(reader: &Thread, java_thread: Handle) -> bool {
    read::<u8>(reader, java_thread, DAEMON) != Some(0)
}

pub fn set_daemon(writer: &Thread, java_thread: Handle, is_daemon: bool) {
    write(writer, java_thread, DAEMON, u8::from(is_daemon));
}

pub fn priority(reader: &Thread, java_thread: Handle) -> i32 {
    read(reader, java_thread, PRIORITY).unwrap_or(NORMAL_PRIORITY)
}

pub fn set_priority(writer: &Thread, java_thread: Handle, priority: i32) {
    write(writer, java_thread, PRIORITY, priority);
}

/// In bytes. Zero is the default.
pub fn stack_size(reader: &Thread, java_thread: Handle) -> usize {
    read::<i64>(reader, java_thread, STACK_SIZE).map_or(0, |size| size.max(0) as usize)
}

pub fn is_virtual(object: Handle) -> bool {
    BASE_VIRTUAL_THREAD.is_supertype_of(&object.class())
}

/// Whether `Thread.stop` came before the start.
pub fn is_stillborn(java_thread: Handle) -> bool {
    STILLBORN.is_declared() && java_thread.get::<u8>(&STILLBORN) != 0
}

/// After an error that may have kept a `finally` from restoring them. The library then looks for them on the stack.
pub(crate) fn forget_scoped_values(thread: &Thread) {
    thread.scope(|| {
        if let Some(java_thread) = thread.current_thread(thread)
            && SCOPED_VALUE_BINDINGS.is_declared()
        {
            java_thread.set_reference(thread, &SCOPED_VALUE_BINDINGS, None);
            thread.set_scoped_value_cache(None);
        }
    });
}

/// Whether the method's frame holds the bindings of scoped values.
pub fn binds_scoped_values(method: &crate::Method) -> bool {
    method.name() == "runWith" && (THREAD.is(&method.holder) || SCOPED_VALUE_CARRIER.is(&method.holder))
}

/// Whether stack walks read the method's locals, so that it is never compiled or inlined.
pub fn has_inspected_locals(method: &crate::Method) -> bool {
    is_privilege_marker(method) || binds_scoped_values(method)
}

pub fn name(thread: &Thread, java_thread: Handle) -> String {
    java_thread
        .get_reference(thread, &field::THREAD_NAME)
        .map(|text| strings::to_text(thread, text))
        .unwrap_or_default()
}
