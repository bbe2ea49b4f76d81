//! The events of running code: steps, breakpoints, calls, fields and exceptions.

use vm_classfile::Bci;
use vm_runtime::events::FieldAccess;
use vm_runtime::{Handle, MethodRef, Thread, Value, debug, events, stack};

use super::{Argument, Event, audience, post, tell, update_watches};
use crate::{environment, target};

pub(super) fn subscribe() {
    events::INSTRUCTION.subscribe(instruction);
    events::METHOD_ENTERED.subscribe(|thread, method| post(thread, Event::MethodEntry, &[method.into()]));
    events::METHOD_EXITING.subscribe(method_exiting);
    events::FIELD_ACCESSED.subscribe(field_accessed);
    events::EXCEPTION_THROWN.subscribe(exception_thrown);
    events::EXCEPTION_CAUGHT.subscribe(|thread, exception| {
        let [method, location] = position(thread);
        post(thread, Event::ExceptionCatch, &[method, location, exception.into()]);
    });
}

fn position(thread: &Thread) -> [Argument; 2] {
    let frame = stack::frames(thread).next().expect("a frame reports the event");
    [frame.method.into(), frame.bci.into()]
}

/// A `jvalue`.
fn value_argument(value: Value) -> Argument {
    match value {
        Value::Reference(object) => object.into(),
        primitive => (primitive.bits() as usize).into(),
    }
}

fn instruction(thread: &Thread, method: MethodRef, bci: Bci) {
    if !debug::is_linking(thread) {
        post(thread, Event::SingleStep, &[method.into(), bci.into()]);
    }
    // A debugger that has had the frame ended at the step does not expect this.
    for environment in audience(thread, Event::Breakpoint) {
        if environment.traps.read().has_breakpoint(method, bci) && !debug::frames::is_ending(thread) {
            tell(environment, thread, Event::Breakpoint, &[method.into(), bci.into()]);
        }
    }
}

fn method_exiting(thread: &Thread, method: MethodRef, result: Option<Value>) {
    let by_exception = result.is_none().into();
    post(thread, Event::MethodExit, &[method.into(), by_exception, value_argument(result.unwrap_or(Value::Void))]);
    let Some(id) = target::current_id(thread) else { return };
    for environment in environment::all() {
        let is_this_frame = |&mut (wanted, height): &mut _| wanted == method && height == debug::frames::height(thread);
        let request = environment.threads.lock().get_mut(&id).and_then(|it| it.frame_pops.pop_if(is_this_frame));
        if request.is_some() {
            if environment.wants(Event::FramePop, Some(thread)) {
                tell(environment, thread, Event::FramePop, &[method.into(), by_exception]);
            }
            update_watches(thread);
        }
    }
}

fn field_accessed(thread: &Thread, access: &FieldAccess) {
    let (field, is_write) = (access.field, access.new_value.is_some());
    let event = if is_write { Event::FieldModification } else { Event::FieldAccess };
    for environment in audience(thread, event).filter(|it| it.traps.read().has_watchpoint(field, is_write)) {
        let [method, location] = position(thread);
        let (holder, id) = (field.holder.java_class(thread).into(), (field.address() as usize).into());
        let mut arguments = vec![method, location, holder, access.object.into(), id];
        if let Some(value) = access.new_value {
            let letter = match field.info.descriptor.as_bytes()[0] {
                b'[' => b'L',
                letter => letter,
            };
            arguments.extend([usize::from(letter).into(), value_argument(value)]);
        }
        tell(environment, thread, event, &arguments);
    }
}

fn exception_thrown(thread: &Thread, exception: Handle) {
    if audience(thread, Event::Exception).next().is_some() {
        let [method, location] = position(thread);
        let [catcher, handler] = match debug::find_catcher(thread, exception) {
            Some((method, bci)) => [method.into(), bci.into()],
            None => [Argument::Word(0); 2],
        };
        post(thread, Event::Exception, &[method, location, exception.into(), catcher, handler]);
    }
}
