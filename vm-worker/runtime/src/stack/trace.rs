//! A throwable's backtrace: a `long[]` with a method's address and a bytecode index in each element.

use vm_classfile::{BasicType, Bci};

use super::{JavaFrame, Span, frames};
use crate::library::{class, field};
use crate::memory::allocate;
use crate::{Handle, JavaResult, Meta, MethodRef, Thread, flags};

const BCI_SHIFT: u32 = 32;
/// Set in the first element if the frame that threw was hidden, and so is not the first element's.
const THROWN_ELSEWHERE: u64 = 1 << 63;

pub fn is_shown(frame: &JavaFrame) -> bool {
    !frame.method.is_hidden() || flags::SHOW_HIDDEN_FRAMES.get()
}

/// `Throwable.fillInStackTrace`.
pub fn fill_in(thread: &Thread, throwable: Handle) -> JavaResult<()> {
    if !flags::STACK_TRACE_IN_THROWABLE.get() {
        return Ok(());
    }
    let class = throwable.class();
    let is_own =
        |frame: &JavaFrame, name: &str| frame.method.name() == name && class.is_subtype_of(&frame.method.holder);
    let span = if flags::SHOW_CARRIER_FRAMES.get() { Span::whole(thread) } else { thread.into() };
    let mut callers = frames(span)
        .skip_while(|frame| is_own(frame, "fillInStackTrace"))
        .skip_while(|frame| is_own(frame, "<init>"))
        .peekable();
    let is_thrown_elsewhere = callers.peek().is_some_and(|frame| !is_shown(frame));
    let limit = usize::try_from(flags::MAX_JAVA_STACK_TRACE_DEPTH.get()).ok().filter(|&limit| limit > 0);
    let mut words: Vec<u64> = (callers.filter(is_shown).take(limit.unwrap_or(usize::MAX)))
        .map(|frame| u64::from(frame.method.address()) | u64::from(frame.bci) << BCI_SHIFT)
        .collect();
    if let Some(first) = words.first_mut()
        && is_thrown_elsewhere
    {
        *first |= THROWN_ELSEWHERE;
    }
    let backtrace = allocate::primitive_array(thread, BasicType::Long, &words)?;
    throwable.set_reference(thread, &field::THROWABLE_BACKTRACE, with_mirrors(thread, backtrace, &words)?);
    throwable.set(&field::THROWABLE_DEPTH, words.len() as i32);
    Ok(())
}

/// If any frame's class could be unloaded, the backtrace is an `Object[]` of the words and those classes.
fn with_mirrors(thread: &Thread, backtrace: Handle, words: &[u64]) -> JavaResult<Handle> {
    let mut classes: Vec<_> =
        words.iter().map(|&word| position(word).0.holder).filter(|class| !class.owner.is_permanent()).collect();
    classes.dedup_by_key(|class| class.owner);
    if classes.is_empty() {
        return Ok(backtrace);
    }
    let parts: Vec<Handle> =
        [backtrace].into_iter().chain(classes.iter().map(|class| class.java_class(thread))).collect();
    allocate::array_of(thread, &class::OBJECT, parts, |part| Ok(Some(part)))
}

fn words(thread: &Thread, backtrace: Option<Handle>) -> Vec<u64> {
    let unwrap = |backtrace: Handle| match backtrace.class().element_type() {
        Some(BasicType::Long) => Some(backtrace),
        _ => backtrace.element(thread, 0).reference(),
    };
    backtrace.and_then(unwrap).map(Handle::to_vec).unwrap_or_default()
}

fn position(word: u64) -> (MethodRef, Bci) {
    // SAFETY: `fill_in` put a method's address there.
    (unsafe { Meta::at(word as u32) }, (word >> BCI_SHIFT) as Bci)
}

/// The frames that a throwable has recorded, newest first.
pub fn recorded(thread: &Thread, throwable: Handle) -> Vec<(MethodRef, Bci)> {
    frames_in(thread, throwable.get_reference(thread, &field::THROWABLE_BACKTRACE))
}

pub fn frames_in(thread: &Thread, backtrace: Option<Handle>) -> Vec<(MethodRef, Bci)> {
    words(thread, backtrace).into_iter().map(position).collect()
}

/// The instruction at which the throwable was made, unless its frame was hidden.
pub fn origin(thread: &Thread, throwable: Handle) -> Option<(MethodRef, Bci)> {
    let backtrace = throwable.get_reference(thread, &field::THROWABLE_BACKTRACE);
    words(thread, backtrace).first().copied().filter(|word| word & THROWN_ELSEWHERE == 0).map(position)
}
