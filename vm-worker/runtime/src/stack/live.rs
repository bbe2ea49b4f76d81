//! What frames hold, for `LiveStackFrame`.
//!
//! Compiled code records its live locals and operands once that interface is loaded. A dead one shows as zero, and so do
//! all those of a frame that has been waiting in a call since before then.

use vm_classfile::Kind;
use vm_compiler::output::Role;
use vm_heap::Object;

use super::{CompiledFrame, JavaFrame, PhysicalFrame, Span, locks, physical_frames};
use crate::stack::frame::Frame;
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

impl Frame {
    /// Without the monitors. `None` in a native method, and until a method starts.
    pub(crate) fn live_values(&self, thread: &Thread) -> Option<LiveValues> {
        if self.pc.is_null() {
            return None;
        }
        let mut kinds = self.body().frame_at(&self.method(), self.bci())?;
        kinds.stack.truncate((self.top as usize - Frame::operands(self) as usize) / size_of::<u64>());
        let read = |start: *mut u64, kinds: &[Option<Kind>]| {
            let mut slots = vec![LiveSlot::Primitive(0); kinds.len()];
            for (index, kind) in kinds.iter().enumerate() {
                // SAFETY: the slot is inside the frame, and holds a value of that kind.
                unsafe {
                    let bits = *start.add(index);
                    match kind {
                        Some(Kind::Reference) => {
                            slots[index] =
                                LiveSlot::Reference(Object::from_bits(bits as usize).map(|it| thread.handle(it)))
                        }
                        Some(Kind::Long | Kind::Double) => slots[index + 1] = LiveSlot::Primitive(bits),
                        Some(_) => slots[index] = LiveSlot::Primitive((bits as u32).into()),
                        None => {}
                    }
                }
            }
            slots
        };
        let (locals, operands) = (read(self.locals, &kinds.locals), read(Frame::operands(self), &kinds.stack));
        Some(LiveValues { locals, operands, monitors: Vec::new() })
    }
}
