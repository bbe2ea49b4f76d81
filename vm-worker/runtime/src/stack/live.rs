//! What frames hold, for `LiveStackFrame`.
//!
//! Compiled code records its live locals and operands once that interface is loaded. A dead one shows as zero, and so do
//! all those of a frame that has been waiting in a call since before then.

use vm_classfile::Kind;
use vm_compiler::output::Role;

use super::{CompiledFrame, JavaFrame, PhysicalFrame, Span, locks, physical_frames};
use crate::{Handle, Thread};

#[derive(Clone, Copy)]
pub enum LiveSlot {
    Reference(Option<Handle>),
    /// A long or a double is in the second of its two slots. An unused slot is zero.
    Primitive(u64),
}

#[derive(Default)]
pub struct LiveValues {
    pub locals: Vec<LiveSlot>,
    pub operands: Vec<LiveSlot>,
    /// Oldest first.
    pub monitors: Vec<Handle>,
}

/// One for each of the span's [`frames`](super::frames), with handles of `thread`.
pub fn values(thread: &Thread, span: Span) -> Vec<LiveValues> {
    let mut values = Vec::new();
    for physical in physical_frames(span) {
        match physical {
            PhysicalFrame::Interpreted(frame) => values.push(frame.live_values(thread).unwrap_or_default()),
            PhysicalFrame::Compiled(frame) => {
                values.extend(frame.java_frames().enumerate().map(|(depth, java)| recorded(thread, frame, depth, java)))
            }
        }
    }
    for (values, monitors) in values.iter_mut().zip(locks::by_frame(span)) {
        values.monitors = monitors.into_iter().map(|object| thread.handle(object)).collect();
    }
    values
}

/// Without the monitors.
fn recorded(thread: &Thread, frame: CompiledFrame, depth: usize, java: JavaFrame) -> LiveValues {
    let max_locals = java.method.code().map_or(0, |code| code.max_locals.into());
    let mut values = LiveValues { locals: vec![LiveSlot::Primitive(0); max_locals], ..LiveValues::default() };
    for value in frame.values(depth) {
        let (slots, first) = match value.role {
            Role::Local(slot) => (&mut values.locals, slot),
            Role::Operand(slot) => (&mut values.operands, slot),
            Role::Monitor => continue,
        };
        let end = usize::from(first) + value.kind.slots();
        slots.resize(slots.len().max(end), LiveSlot::Primitive(0));
        slots[end - 1] = match value.kind {
            Kind::Reference => LiveSlot::Reference(frame.object(value).map(|object| thread.handle(object))),
            Kind::Long | Kind::Double => LiveSlot::Primitive(frame.bits(value)),
            Kind::Int | Kind::Float => LiveSlot::Primitive((frame.bits(value) as u32).into()),
        };
    }
    values
}
