//! `StackWalker`. The walk waits on the OS stack while the library consumes it, and its address is the "anchor" by
//! which the library asks for more frames.

use vm_classfile::Hints;
use vm_runtime::library::class::OBJECT;
use vm_runtime::library::error;
use vm_runtime::library::reflection::{class, field, frame_mode, method, walk_mode};
use vm_runtime::memory::allocate;
use vm_runtime::stack::live::{LiveSlot, LiveValues};
use vm_runtime::stack::{JavaFrame, Span, live, trace};
use vm_runtime::tier::Level;
use vm_runtime::{Handle, JavaResult, Thread, continuation, stack};

use super::frame_info;
use crate::declare::native_methods;

// Up to 21 a batch is given by its number of frames and answered with its end. Later it is the other way round.
native_methods! {
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "callStackWalk(JIII[Ljava/lang/Object;)Ljava/lang/Object;" =>
            |thread: &Thread, stream: Handle, mode: i64, skipped: i32, count: i32, first: i32, buffer: Handle| {
                start(thread, stream, Source::default(), skipped, Batch { mode, buffer, first, count })
            },
        "callStackWalk(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)\
         Ljava/lang/Object;" =>
            |thread: &Thread, stream: Handle, mode: i64, skipped: i32, scope: Option<Handle>, unmounted: Option<Handle>, count: i32, first: i32, buffer: Handle| {
                start(thread, stream, Source { scope, unmounted }, skipped, Batch { mode, buffer, first, count })
            },
        "callStackWalk(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)\
         Ljava/lang/Object;" =>
            |thread: &Thread, stream: Handle, mode: i32, skipped: i32, scope: Option<Handle>, unmounted: Option<Handle>, end: i32, first: i32, buffer: Handle| {
                start(thread, stream, Source { scope, unmounted }, skipped, Batch { mode: mode.into(), buffer, first, count: end - first })
            },
        "fetchStackFrames(JJII[Ljava/lang/Object;)I" =>
            |thread: &Thread, _: usize, mode: i64, anchor: *mut (), count: i32, first: i32, buffer: Handle| {
                Ok(first + resume(thread, anchor, Batch { mode, buffer, first, count })?)
            },
        "fetchStackFrames(IJIII[Ljava/lang/Object;)I" =>
            |thread: &Thread, _: usize, mode: i32, anchor: *mut (), _: i32, end: i32, first: i32, buffer: Handle| {
                resume(thread, anchor, Batch { mode: mode.into(), buffer, first, count: (end - first).max(0) })
            },
        "setContinuation" => go_on_in,
    }
}

type Item = (JavaFrame, Option<LiveValues>);
type Walk<'a> = Box<dyn Iterator<Item = Item> + 'a>;

/// What the library knows by its address.
struct Anchor<'a> {
    walk: Walk<'a>,
    mode: i64,
}

#[derive(Clone, Copy, Default)]
struct Source {
    /// The walk ends with the innermost continuation of this `ContinuationScope`.
    scope: Option<Handle>,
    /// The `Continuation` to walk in place of the thread's own frames.
    unmounted: Option<Handle>,
}

/// The part of a buffer that the library wants filled.
#[derive(Clone, Copy)]
struct Batch {
    mode: i64,
    buffer: Handle,
    first: i32,
    count: i32,
}

fn items<'a>(thread: &Thread, span: Span<'a>, mode: i64) -> impl Iterator<Item = Item> + use<'a> {
    let mut values =
        if mode & walk_mode::LIVE_FRAMES != 0 { live::values(thread, span) } else { Vec::new() }.into_iter();
    stack::frames(span).map(move |frame| (frame, values.next()))
}

/// The library keeps the continuation from running, and the continuation keeps its frames' classes loaded.
fn frozen_items(thread: &Thread, unmounted: Handle, mode: i64) -> Walk<'static> {
    let frozen =
        continuation::inspect(thread, unmounted, |found| items(thread, found.frames, mode).collect::<Vec<_>>());
    Box::new(frozen.unwrap_or_default().into_iter())
}

fn start(thread: &Thread, stream: Handle, source: Source, skipped: i32, batch: Batch) -> JavaResult<Option<Handle>> {
    let Batch { mode, first, .. } = batch;
    let is_own = |(frame, _): &Item| {
        class::STACK_WALKER.is(&frame.method.holder) || class::STACK_STREAM.is_supertype_of(&frame.method.holder)
    };
    let span = source.scope.map_or(Span::whole(thread), |scope| Span::in_scope(thread, scope));
    let walk = match source.unmounted {
        Some(unmounted) => frozen_items(thread, unmounted, mode),
        None => Box::new(items(thread, span, mode).skip_while(is_own).skip(skipped as usize)),
    };
    let mut anchor = Anchor { walk, mode };
    let filled = fill(thread, &mut anchor.walk, batch)?;
    let anchor = (&raw mut anchor).expose_provenance() as i64;
    let count = if class::CLASS_FRAME.is_present() { filled } else { batch.count };
    let arguments = [stream.into(), anchor.into(), skipped.into(), count.into(), first.into(), (first + filled).into()];
    Ok(method::DO_STACK_WALK.call(thread, &arguments)?.reference())
}

fn resume(thread: &Thread, anchor: *mut (), batch: Batch) -> JavaResult<i32> {
    // SAFETY: the library uses an anchor only on the walking thread, and only while `doStackWalk` runs.
    fill(thread, unsafe { &mut (*anchor.cast::<Anchor>()).walk }, batch)
}

/// The walk has reached the bottom of an unmounted continuation, and goes on in its parent.
fn go_on_in(thread: &Thread, _: usize, anchor: *mut (), _: usize, parent: Handle) -> JavaResult<()> {
    // SAFETY: as in `resume`.
    let anchor = unsafe { &mut *anchor.cast::<Anchor>() };
    // The handles of live values would end with this call.
    anchor.walk = frozen_items(thread, parent, anchor.mode & !walk_mode::LIVE_FRAMES);
    Ok(())
}

/// Returns the number of frames that it stored.
fn fill(thread: &Thread, walk: &mut Walk, Batch { mode, buffer, first, count }: Batch) -> JavaResult<i32> {
    let is_shown = |(frame, _): &Item| mode & walk_mode::SHOW_HIDDEN != 0 || trace::is_shown(frame);
    let mut filled = 0;
    for (JavaFrame { method, bci, level, .. }, values) in walk.filter(is_shown).take(count as usize) {
        if mode & walk_mode::FIND_CALLER != 0 && filled == 0 && method.has_hint(Hints::CALLER_SENSITIVE) {
            let message = format!("StackWalker::getCallerClass called from @CallerSensitive '{method}' method");
            return Err(thread.throw(&error::UNSUPPORTED_OPERATION, message));
        }
        let index = (first + filled) as usize;
        if mode & walk_mode::CLASSES_ONLY != 0 {
            frame_info::set_class(thread, buffer, index, method)?;
        } else {
            let info = thread.non_null(buffer.element(thread, index).reference())?;
            frame_info::set_method(thread, info, method)?;
            info.set(&field::FRAME_BCI, i32::from(bci));
            if let Some(values) = values {
                info.set(
                    &field::FRAME_MODE,
                    if level == Level::Interpreted { frame_mode::INTERPRETED } else { frame_mode::COMPILED },
                );
                thread.scope(|| show_values(thread, info, &values))?;
            }
        }
        filled += 1;
    }
    Ok(filled)
}

fn show_values(thread: &Thread, info: Handle, values: &LiveValues) -> JavaResult<()> {
    let monitors = values.monitors.iter().map(|&object| LiveSlot::Reference(Some(object))).collect();
    for (field, slots) in [
        (&field::FRAME_LOCALS, values.locals.clone()),
        (&field::FRAME_OPERANDS, values.operands.clone()),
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
