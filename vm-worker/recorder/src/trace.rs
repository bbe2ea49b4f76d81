//! A stack trace as a value, so that a chunk has each one once.

use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::Bci;
use vm_runtime::MethodRef;
use vm_runtime::stack::JavaFrame;
use vm_runtime::tier::Level;

use super::settings::LIMITS;

/// The newest frames of a stack.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Trace {
    pub frames: Vec<(MethodRef, Bci, FrameType)>,
    pub is_truncated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FrameType {
    Interpreted,
    Compiled,
    Inlined,
    Native,
}

impl Trace {
    /// `None` for an empty stack.
    pub fn of(mut frames: impl Iterator<Item = JavaFrame>) -> Option<Trace> {
        let depth = LIMITS.stack_depth.load(Relaxed);
        let type_of = |frame: &JavaFrame| match frame.level {
            _ if frame.method.code().is_none() => FrameType::Native,
            _ if frame.is_inlined => FrameType::Inlined,
            Level::Interpreted => FrameType::Interpreted,
            _ => FrameType::Compiled,
        };
        let newest: Vec<_> = frames.by_ref().take(depth).map(|it| (it.method, it.bci, type_of(&it))).collect();
        (!newest.is_empty()).then(|| Trace { frames: newest, is_truncated: frames.next().is_some() })
    }
}

impl FrameType {
    pub fn description(self) -> &'static str {
        match self {
            FrameType::Interpreted => "Interpreted",
            FrameType::Compiled => "JIT compiled",
            FrameType::Inlined => "Inlined",
            FrameType::Native => "Native",
        }
    }
}
