//! `StackWalker`. The walk waits on the OS stack while the library consumes it, and its address is the "anchor" by
//! which the library asks for more frames.

use vm_classfile::Hints;
use vm_runtime::library::class::OBJECT;
use vm_runtime::library::error;
use vm_runtime::memory::allocate;
use vm_runtime::stack::live::{self, LiveSlot, LiveValues};
use vm_runtime::stack::{self, JavaFrame, trace};
use vm_runtime::{Handle, JavaResult, Thread, export};

use crate::invoke::member;
use vm_runtime::library::reflection::{class, field, frame_mode, method, walk_mode};

export! {
    JVM_CallStackWalk => start,
    JVM_MoreStackWalk => resume,
}

type Item = (JavaFrame, Option<LiveValues>);
type Walk<'a> = &'a mut dyn Iterator<Item = Item>;

fn start(
    thread: &Thread,
    stream: Handle,
    mode: i64,
    skipped: i32,
    count: i32,
    first: i32,
    buffer: Handle,
) -> JavaResult<Option<Handle>> {
    let mut values = if mode & walk_mode::LIVE_FRAMES != 0 { live::values(thread) } else { Vec::new() }.into_iter();
    let is_own = |(frame, _): &Item| {
        class::STACK_WALKER.is(&frame.method.holder) || class::STACK_STREAM.is_supertype_of(&frame.method.holder)
    };
    let is_shown = |(frame, _): &Item| mode & walk_mode::SHOW_HIDDEN != 0 || trace::is_shown(frame);
    let frames = stack::frames(thread).map(|frame| (frame, values.next()));
    let mut frames = frames.skip_while(is_own).skip(skipped as usize).filter(is_shown);
    let mut walk: Walk = &mut frames;
    let end = fill_batch(thread, walk, mode, count, first, buffer)?;
    let anchor = (&raw mut walk).expose_provenance() as i64;
    let arguments = [stream.into(), anchor.into(), skipped.into(), count.into(), first.into(), end.into()];
    Ok(method::DO_STACK_WALK.call(thread, &arguments)?.reference())
}

fn resume(
    thread: &Thread,
    _: usize,
    mode: i64,
    anchor: *mut (),
    count: i32,
    first: i32,
    buffer: Handle,
) -> JavaResult<i32> {
    // SAFETY: the library uses an anchor only on the walking thread, and only while `doStackWalk` runs.
    fill_batch(thread, unsafe { *anchor.cast::<Walk>() }, mode, count, first, buffer)
}

/// Returns the index after the last frame that it stored.
fn fill_batch(thread: &Thread, walk: Walk, mode: i64, count: i32, first: i32, buffer: Handle) -> JavaResult<i32> {
    let mut end = first;
    for (JavaFrame { method, bci, level, .. }, values) in walk.take(count as usize) {
        if mode & walk_mode::FIND_CALLER != 0 && end == first && method.has_hint(Hints::CALLER_SENSITIVE) {
            let message = format!("StackWalker::getCallerClass called from @CallerSensitive '{method}' method");
            return Err(thread.throw(&error::UNSUPPORTED_OPERATION, message));
        }
        if mode & walk_mode::CLASSES_ONLY != 0 {
            buffer.set_element(thread, end as usize, method.holder.java_class(thread));
        } else {
            let info = thread.non_null(buffer.element(thread, end as usize).reference())?;
            member::set_method(
                thread,
                thread.non_null(info.get_reference(thread, &field::FRAME_MEMBER))?,
                method,
                None,
            );
            info.set(&field::FRAME_BCI, i32::from(bci));
            if let Some(values) = values {
                info.set(&field::FRAME_MODE, if level == 0 { frame_mode::INTERPRETED } else { frame_mode::COMPILED });
                thread.scope(|| show_values(thread, info, values))?;
            }
        }
        end += 1;
    }
    Ok(end)
}

fn show_values(thread: &Thread, info: Handle, values: LiveValues) -> JavaResult<()> {
    let monitors = values.monitors.into_iter().map(|object| LiveSlot::Reference(Some(object))).collect();
    for (field, slots) in [
        (&field::FRAME_LOCALS, values.locals),
        (&field::FRAME_OPERANDS, values.operands),
        (&field::FRAME_MONITORS, monitors),
    ] {
        let array = allocate::array_of(thread, &OBJECT, slots, |slot| match slot {
            LiveSlot::Reference(object) => Ok(object),
            LiveSlot::Primitive(bits) => Ok(method::PRIMITIVE_SLOT.call(thread, &[(bits as i64).into()])?.reference()),
        })?;
        info.set_reference(thread, field, array);
    }
    Ok(())
}
