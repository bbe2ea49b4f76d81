//! Levels, queues and deoptimization.

use vm_classfile::Bci;
use vm_runtime::native::Argument;
use vm_runtime::tier::{Level, control};
use vm_runtime::{ClassRef, Handle, JavaResult, MethodRef, Thread};

use crate::reflect::members::method_of;

/// The entry bci of code that is not for OSR.
const METHOD_ENTRY: i32 = -1;

super::declare::whitebox_methods! {
    "isMethodCompiled0" => is_compiled,
    "getMethodCompilationLevel0" => level,
    "getMethodEntryBci0" => entry_bci,
    "isMethodQueuedForCompilation0" => is_queued,
    "getCompileQueueSize" => queue_size,
    "isMethodCompilable0" => is_compilable,
    "isIntrinsicAvailable0" => has_intrinsic,
    "makeMethodNotCompilable0" => make_not_compilable,
    "enqueueMethodForCompilation0" => enqueue,
    "enqueueInitializerForCompilation0" => enqueue_initializer,
    "lockCompilation" => lock::<true>,
    "unlockCompilation" => lock::<false>,
    "markMethodProfiled" => mark_profiled,
    "clearMethodState0" => clear_state,
    "testSetForceInlineMethod0" => set_must_inline,
    "testSetDontInlineMethod0" => set_must_not_inline,
    "deoptimizeMethod0" => deoptimize_method,
    "deoptimizeFrames" => deoptimize_frames,
    "deoptimizeAll" => deoptimize_all,
    "clearInlineCaches0" => clear_inline_caches,
    "isFrameDeoptimized" => is_frame_deoptimized,
    "verifyFrames" => verify_frames,
}

/// A `java.lang.reflect.Executable`.
pub(super) struct Reflected(pub MethodRef);

impl Argument for Reflected {
    type Raw = usize;

    unsafe fn from_raw(thread: &Thread, raw: usize) -> JavaResult<Reflected> {
        // SAFETY: the argument is a JNI reference.
        Ok(Reflected(method_of(thread, unsafe { Handle::from_raw(thread, raw) }?)))
    }
}

/// `None` unless it is a level of compiled code.
fn one_level(number: i32) -> Option<Level> {
    Level::from_number(number.into()).filter(|&level| level != Level::Interpreted)
}

/// A negative number stands for a level of each compiler.
fn levels(number: i32) -> Vec<Level> {
    if number < 0 { vec![Level::Plain, Level::Optimized] } else { one_level(number).into_iter().collect() }
}

fn is_compiled(_: &Thread, _: usize, Reflected(method): Reflected, is_osr: bool) -> JavaResult<bool> {
    Ok(control::code(method, is_osr).is_some())
}

fn level(_: &Thread, _: usize, Reflected(method): Reflected, is_osr: bool) -> JavaResult<i32> {
    Ok(control::code(method, is_osr).map_or(0, |code| code.level.number().into()))
}

fn entry_bci(_: &Thread, _: usize, Reflected(method): Reflected) -> JavaResult<i32> {
    Ok(control::code(method, true).and_then(|code| code.osr_bci).map_or(METHOD_ENTRY, i32::from))
}

fn clear_inline_caches(_: &Thread) -> JavaResult<()> {
    control::clear_inline_caches();
    Ok(())
}

fn is_queued(_: &Thread, _: usize, Reflected(method): Reflected) -> JavaResult<bool> {
    Ok(control::is_queued(method))
}

fn queue_size(_: &Thread, _: usize, level: i32) -> JavaResult<i32> {
    Ok(levels(level).into_iter().map(|level| control::queue_length(level.compiler()) as i32).sum())
}

fn is_compilable(_: &Thread, _: usize, Reflected(method): Reflected, level: i32, is_osr: bool) -> JavaResult<bool> {
    Ok(levels(level).into_iter().any(|level| control::is_compilable(method, level, is_osr)))
}

fn has_intrinsic(
    thread: &Thread,
    _: usize,
    Reflected(method): Reflected,
    caller: Option<Handle>,
    level: i32,
) -> JavaResult<bool> {
    let caller = caller.map(|caller| method_of(thread, caller));
    Ok(one_level(level).is_some_and(|level| control::has_intrinsic(method, caller, level)))
}

fn make_not_compilable(_: &Thread, _: usize, Reflected(method): Reflected, level: i32, is_osr: bool) -> JavaResult<()> {
    for level in levels(level) {
        control::make_not_compilable(method, level.compiler(), is_osr);
    }
    Ok(())
}

fn enqueue(thread: &Thread, _: usize, Reflected(method): Reflected, level: i32, bci: i32) -> JavaResult<bool> {
    let osr_bci = Bci::try_from(bci).ok();
    let is_valid = osr_bci.is_some() || bci == METHOD_ENTRY;
    Ok(one_level(level).is_some_and(|level| is_valid && control::enqueue(thread, method, level, osr_bci)))
}

fn enqueue_initializer(thread: &Thread, receiver: usize, class: ClassRef, level: i32) -> JavaResult<bool> {
    let Some(initializer) = class.declared_method("<clinit>", "()V") else { return Ok(false) };
    class.link(thread)?;
    enqueue(thread, receiver, Reflected(initializer), level, METHOD_ENTRY)
}

fn lock<const IS_LOCKED: bool>(_: &Thread) -> JavaResult<()> {
    control::lock_compilation(IS_LOCKED);
    Ok(())
}

fn mark_profiled(_: &Thread, _: usize, Reflected(method): Reflected) -> JavaResult<()> {
    control::mark_profiled(method);
    Ok(())
}

fn clear_state(_: &Thread, _: usize, Reflected(method): Reflected) -> JavaResult<()> {
    control::clear_state(method);
    Ok(())
}

fn set_must_inline(_: &Thread, _: usize, Reflected(method): Reflected, must: bool) -> JavaResult<bool> {
    Ok(control::set_must_inline(method, must))
}

fn set_must_not_inline(_: &Thread, _: usize, Reflected(method): Reflected, must_not: bool) -> JavaResult<bool> {
    Ok(control::set_must_not_inline(method, must_not))
}

fn deoptimize_method(thread: &Thread, _: usize, Reflected(method): Reflected, is_osr: bool) -> JavaResult<i32> {
    Ok(control::deoptimize_method(thread, method, is_osr) as i32)
}

fn deoptimize_frames(thread: &Thread, _: usize, retire: bool) -> JavaResult<i32> {
    Ok(control::deoptimize_frames(thread, retire) as i32)
}

fn deoptimize_all(thread: &Thread) -> JavaResult<()> {
    control::deoptimize_all(thread);
    Ok(())
}

fn verify_frames(thread: &Thread, _: usize, is_logged: bool) -> JavaResult<()> {
    vm_runtime::stack::verify::own_frames(thread, is_logged);
    Ok(())
}

fn is_frame_deoptimized(thread: &Thread, _: usize, depth: i32) -> JavaResult<bool> {
    Ok(usize::try_from(depth).is_ok_and(|depth| control::is_frame_invalidated(thread, depth)))
}
