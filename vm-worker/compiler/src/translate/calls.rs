//! Calls: finds the target from types, the class hierarchy or the profile, where they tell.

use vm_classfile::bytecode::InvokeKind;
use vm_classfile::{BasicType, Kind};

use super::control::MATURE;
use super::{Flow, Translator, argument_kinds};
use crate::graph::{Args, Op, Range, Value};
use crate::output::{Dependency, Reason};
use crate::switches::Optimization;
use crate::vm::{ClassId, Constant, Dispatch, MethodFacts, MethodId};

/// Unless all targets are leaves, so many classes are tested for, each if it has this share of the calls that get that far.
const MAX_TESTS: usize = 2;
const WORTH_A_TEST: f32 = 0.3;

/// A call whose arguments are off the stack, and whose receiver is not null.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub method: MethodId,
    pub facts: &'a MethodFacts,
    pub args: &'a [Value],
}

/// How a call finds its target, as in [`CallFacts`](crate::vm::CallFacts).
#[derive(Clone, Copy)]
pub struct Selection {
    pub dispatch: Dispatch,
    pub named: ClassId,
    pub check: Option<ClassId>,
}

impl Call<'_> {
    pub fn result_kind(&self) -> Option<Kind> {
        self.facts.info.signature.result.map(BasicType::kind)
    }
}

impl Translator<'_> {
    pub(super) fn invoke(&mut self, kind: InvokeKind) -> Flow<()> {
        let (method, bci) = self.position();
        let link = self.linked(self.vm.linked_call(method, bci))?;
        let facts = self.vm.method(link.method);
        if let Some(appendix) = link.appendix {
            let appendix = self.editor.graph.constant(Constant::Object(appendix));
            self.push(appendix);
        }
        let args = self.pop_all(argument_kinds(&facts.info))?;
        if !facts.info.flags.is_static() || link.null_checks_first_argument {
            self.check_not_null(args[0])?;
        }
        if kind == InvokeKind::Static {
            self.initialize(facts.holder)?;
        }
        let call = Call { method: link.method, facts: &facts, args: &args };
        if link.dispatch != Dispatch::Direct {
            self.record_type(args[0]);
        }
        let selection = Selection { dispatch: link.dispatch, named: link.named_class, check: link.receiver_check };
        if let Some(result) = self.call_with_dispatch(call, selection)? {
            self.push(result);
        }
        Ok(())
    }

    pub(super) fn check_receiver(&mut self, call: Call, class: Option<ClassId>) -> Flow<()> {
        let Some(class) = class else { return Ok(()) };
        let claim = self.editor.is_instance(call.args[0], class, false);
        self.guard(claim, Reason::Rare)
    }

    pub(super) fn call_with_dispatch(&mut self, call: Call, selection: Selection) -> Flow<Option<Value>> {
        if selection.dispatch == Dispatch::Direct {
            self.check_receiver(call, selection.check)?;
            return self.call_target(call);
        }
        if matches!(selection.dispatch, Dispatch::Interface { .. }) {
            // One comparison then replaces every other test of the receiver, and needs no dependency.
            self.speculate_on_class(call.args[0])?;
        }
        if let Some(target) = self.only_target(call, selection.named)? {
            self.check_receiver(call, selection.check)?;
            return self.call_selected(target, call);
        }
        let seen = self.seen_types();
        let mut candidates: Vec<_> = seen.classes.iter().copied().collect();
        candidates.retain(|&(class, _)| {
            self.could_have_class(call.args[0], class)
                && [selection.named].into_iter().chain(selection.check).all(|bound| self.vm.is_subtype(class, bound))
        });
        let total = candidates.iter().map(|it| it.1 as f32).sum::<f32>() + seen.others as f32;
        let saw_all = seen.others == 0 && total >= MATURE as f32;
        let tested = if saw_all && self.calls_only_leaves(call, &candidates) {
            candidates.len()
        } else {
            count_frequent(&candidates, total)
        };
        let is_complete = saw_all && tested == candidates.len() && self.may_speculate(Reason::UnexpectedClass);
        self.call_by_class(call, selection, &candidates[..tested], total, is_complete)
    }

    /// A leaf is about as short as the call that it replaces, and has no call of its own to multiply the copies.
    fn calls_only_leaves(&self, call: Call, candidates: &[(ClassId, u32)]) -> bool {
        let has_leaf = |&(class, _): &_| self.vm.select(class, call.method).is_some_and(|it| self.is_leaf(it));
        self.request.switches.allows(Optimization::PolymorphicInlining)
            && self.would_inline_leaves()
            && candidates.iter().all(has_leaf)
    }

    fn only_target(&mut self, call: Call, named: ClassId) -> Flow<Option<MethodId>> {
        let receiver = call.args[0];
        let known = self.editor.type_of(receiver);
        if let Some(class) = known.exact_class() {
            return Ok(self.vm.select(class, call.method));
        }
        let bound = known.class.filter(|&class| self.vm.is_subtype(class, named)).unwrap_or(named);
        if !self.speculates() {
            return Ok(None);
        }
        let Some(target) = self.vm.unique_target(bound, call.method) else { return Ok(None) };
        if self.vm.class(bound).is_interface {
            for class in [self.vm.method(target).holder, bound] {
                let claim = self.editor.is_instance(receiver, class, false);
                self.guard(claim, Reason::Rare)?;
            }
        }
        self.depend_on(Dependency::UniqueTarget { bound, method: call.method, target });
        Ok(Some(target))
    }

    /// Tests for each of the profile's classes in turn. If the profile is complete, any other class is an exit.
    fn call_by_class(
        &mut self,
        call: Call,
        selection: Selection,
        candidates: &[(ClassId, u32)],
        total: f32,
        is_complete: bool,
    ) -> Flow<Option<Value>> {
        let Some((&(class, count), rest)) = candidates.split_first() else {
            return self.call_dynamically(call, selection);
        };
        let share = count as f32 / total;
        let Some(target) = self.vm.select(class, call.method) else { return self.call_dynamically(call, selection) };
        let has_class = self.editor.has_class(call.args[0], class);
        if is_complete && rest.is_empty() {
            self.guard(has_class, Reason::UnexpectedClass)?;
            return self.call_selected(target, call);
        }
        let otherwise = |this: &mut Self| this.call_by_class(call, selection, rest, total - count as f32, is_complete);
        self.either(has_class, share.min(0.99), |this| this.call_selected(target, call), otherwise)
    }

    fn call_selected(&mut self, method: MethodId, call: Call) -> Flow<Option<Value>> {
        let facts = self.vm.method(method);
        self.assume_class(call.args[0], Some(facts.holder));
        self.call_target(Call { method, facts: &facts, ..call })
    }

    /// Calls exactly this method, in the best way.
    pub(super) fn call_target(&mut self, call: Call) -> Flow<Option<Value>> {
        if call.facts.is_dormant && self.speculates() {
            self.log_inlining(call, "nothing is recorded");
            self.depend_on(Dependency::NothingWasRecorded);
            return Ok(call.result_kind().map(|kind| self.editor.graph.zero(kind)));
        }
        if call.facts.is_blackhole {
            self.log_inlining(call, "intrinsic (blackhole)");
            self.emit(Op::Blackhole, None, call.args);
            return Ok(None);
        }
        match self.intrinsic_for(call.facts) {
            Some(intrinsic) => self.expand(intrinsic, call),
            None => self.inline_or_call(call),
        }
    }

    pub(super) fn call_directly(&mut self, call: Call) -> Flow<Option<Value>> {
        let method = self.editor.int(call.method.0 as i32);
        self.call_address(method, call)
    }

    /// Calls the method that a value holds, with the signature of `call`.
    pub(super) fn call_address(&mut self, method: Value, call: Call) -> Flow<Option<Value>> {
        let args: Args = [method].iter().chain(call.args).copied().collect();
        let result = self.throwing(Op::Call, call.result_kind(), &args)?;
        match result.zip(call.facts.info.signature.result) {
            Some((result, BasicType::Reference)) if self.optimizes() => {
                self.typed(result, self.editor.declared_type(self.vm.declared_class(call.method, None)));
            }
            Some((result, BasicType::Boolean)) => _ = self.editor.graph.ranges.insert(result, Range(0, 1)),
            _ => {}
        }
        Ok(result)
    }
}

/// How many of the first classes are worth a test.
fn count_frequent(candidates: &[(ClassId, u32)], mut total: f32) -> usize {
    for (index, &(_, count)) in candidates.iter().enumerate() {
        if index == MAX_TESTS || (count as f32) < WORTH_A_TEST * total {
            return index;
        }
        total -= count as f32;
    }
    candidates.len()
}
