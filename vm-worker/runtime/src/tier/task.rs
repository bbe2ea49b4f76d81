//! A request to compile a method.

use vm_classfile::Bci;
use vm_compiler::level::Level;

use super::directives::Settings;
use crate::MethodRef;
use crate::metadata::counters::Counts;

pub(super) struct Task {
    pub id: u32,
    pub method: MethodRef,
    pub level: Level,
    pub osr_bci: Option<Bci>,
    pub is_blocking: bool,
    pub settings: Settings,
    pub(super) counts: Counts,
}

/// A task as tools see it. Its method stays loaded until the next safepoint.
#[derive(Clone, Copy)]
pub struct UnfinishedTask {
    pub id: u32,
    pub method: MethodRef,
    pub level: Level,
    pub osr_bci: Option<Bci>,
    pub has_started: bool,
}
