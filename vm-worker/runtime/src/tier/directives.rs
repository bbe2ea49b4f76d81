//! Compiler directives (JEP 165): a stack of settings for compilations, of which the first that matches applies.

use std::sync::Arc;

use parking_lot::RwLock;
use vm_compiler::level::{CompilerKind, PerCompiler};
use vm_options::MethodPattern;

use crate::Method;

static STACK: RwLock<Vec<Arc<Directive>>> = RwLock::new(Vec::new());

pub struct Directive {
    pub patterns: Vec<MethodPattern>,
    /// `None` leaves that compiler to the next directive.
    pub settings: PerCompiler<Option<Settings>>,
}

/// What is `None` is left to the flags and the compile commands.
#[derive(Clone, Default)]
pub struct Settings {
    pub is_excluded: Option<bool>,
    pub is_in_background: Option<bool>,
    pub prints_code: Option<bool>,
    pub prints_inlining: Option<bool>,
    /// Callees, each with whether it must be inlined or must not. The first that matches decides.
    pub inlining: Vec<(MethodPattern, bool)>,
}

fn matches(pattern: &MethodPattern, method: &Method) -> bool {
    pattern.matches(&method.holder.name, method.name(), method.descriptor())
}

impl Settings {
    pub(crate) fn inlines(&self, callee: &Method) -> Option<bool> {
        self.inlining.iter().find(|(pattern, _)| matches(pattern, callee)).map(|&(_, must)| must)
    }
}

/// The first of them ends up on top.
pub fn push(directives: Vec<Directive>) {
    STACK.write().extend(directives.into_iter().rev().map(Arc::new));
}

pub fn pop(count: usize) {
    let mut stack = STACK.write();
    let kept = stack.len().saturating_sub(count);
    stack.truncate(kept);
}

pub(super) fn are_absent() -> bool {
    STACK.read().is_empty()
}

pub(super) fn settings_for(method: &Method, compiler: CompilerKind) -> Settings {
    let stack = STACK.read();
    let mut matching = stack.iter().rev().filter(|it| it.patterns.iter().any(|pattern| matches(pattern, method)));
    matching.find_map(|directive| directive.settings[compiler].clone()).unwrap_or_default()
}
