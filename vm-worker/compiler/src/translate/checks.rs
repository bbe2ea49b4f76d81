//! The checks that instructions make. At level 4 each is an exit until it has failed once; otherwise it throws.

use vm_classfile::BasicType;

use super::control::MATURE;
use super::{Flow, Stop, Translator};
use crate::abi::RuntimeCall;
use crate::fold::Claim;
use crate::graph::{Args, Exit, Guard, Node, Op, Place, Relation, StateId, Value};
use crate::output::{Reason, Resume};
use crate::vm::ClassId;

impl Translator<'_> {
    /// Leaves the current instruction to the interpreter.
    pub(super) fn leave<T>(&mut self, reason: Reason) -> Flow<T> {
        let state = self.state_before();
        self.leave_at(reason, state)
    }

    pub(super) fn leave_at<T>(&mut self, reason: Reason, state: StateId) -> Flow<T> {
        self.editor.append(Node::new(Op::Exit, None, &[]).with_exit(Exit::new(state, reason, Resume::Before)));
        Err(Stop::Unreachable)
    }

    /// What an instruction is linked to. If it is not linked yet, the interpreter does that.
    pub(super) fn linked<T>(&mut self, link: Option<T>) -> Flow<T> {
        link.map_or_else(|| self.leave(Reason::Unlinked), Ok)
    }

    /// Leaves the current instruction to the interpreter unless the claim holds.
    pub(super) fn guard(&mut self, claim: Claim, reason: Reason) -> Flow<()> {
        if self.editor.decide(claim) == Some(true) {
            return Ok(());
        }
        let state = self.state_before();
        self.guard_at(claim, reason, state)
    }

    pub(super) fn guard_at(&mut self, claim: Claim, reason: Reason, state: StateId) -> Flow<()> {
        if self.editor.decide(claim) == Some(false) {
            return self.leave_at(reason, state);
        }
        let guard = Node::new(Op::Guard(claim.holds), None, &[claim.condition]);
        let guard = self.editor.append(guard.with_exit(Exit::new(state, reason, Resume::Before)));
        self.editor.assume(claim, Guard::Check(guard));
        Ok(())
    }

    fn check(
        &mut self,
        claim: Claim,
        reason: Reason,
        throw: RuntimeCall,
        args: impl FnOnce(&mut Self) -> Args,
    ) -> Flow<()> {
        if self.editor.decide(claim) == Some(true) || self.may_speculate(reason) {
            return self.guard(claim, reason);
        }
        let fail = |this: &mut Self| {
            let args = args(this);
            this.throw_from_runtime(throw, &args)
        };
        self.either(claim, 1.0, |_| Ok(None), fail).map(drop)
    }

    pub(super) fn check_not_null(&mut self, object: Value) -> Flow<()> {
        let claim = !self.editor.is_zero(object);
        self.check(claim, Reason::NullCheck, RuntimeCall::ThrowNullPointer, |_| Args::new())
    }

    pub(super) fn check_divisor(&mut self, divisor: Value) -> Flow<()> {
        let claim = !self.editor.is_zero(divisor);
        self.check(claim, Reason::DivisionByZero, RuntimeCall::ThrowDivisionByZero, |_| Args::new())
    }

    pub(super) fn check_index(&mut self, array: Value, index: Value) -> Flow<()> {
        self.check_not_null(array)?;
        let length = self.editor.array_length(array);
        let claim = self.editor.test(Relation::Below, index, length);
        self.check(claim, Reason::RangeCheck, RuntimeCall::ThrowIndexOutOfBounds, |_| [index, length][..].into())
    }

    pub(super) fn check_cast(&mut self, object: Value, class: ClassId) -> Flow<()> {
        self.note_narrowing(object);
        self.narrow_by_profile(object, class)?;
        let claim = self.editor.is_instance(object, class, true);
        self.check(claim, Reason::TypeCheck, RuntimeCall::ThrowClassCast, |this| {
            [this.editor.class_of(object), this.editor.class(class)][..].into()
        })
    }

    /// Before a type test: speculates that the operand is not null, and has the one class that the profile saw.
    pub(super) fn narrow_by_profile(&mut self, object: Value, tested: ClassId) -> Flow<()> {
        self.record_type(object);
        let seen = self.seen_types();
        let is_decided = || self.editor.decide_instance(self.editor.type_of(object), tested).is_some();
        if seen.objects() < MATURE || seen.nulls > 0 || !self.may_speculate(Reason::NullCheck) || is_decided() {
            return Ok(());
        }
        if self.editor.graph.is_null(object) {
            return Ok(());
        }
        let is_present = !self.editor.is_zero(object);
        self.guard(is_present, Reason::NullCheck)?;
        self.speculate_on_class(object)
    }

    /// Speculates that an object has the one class that the current instruction has seen, if there is only one.
    pub(super) fn speculate_on_class(&mut self, object: Value) -> Flow<()> {
        let seen = self.seen_types();
        if let ([(class, _)], 0) = (&seen.classes[..], seen.others)
            && seen.objects() >= MATURE
            && self.may_speculate(Reason::UnexpectedClass)
            && self.could_have_class(object, *class)
        {
            let claim = self.editor.has_class(object, *class);
            self.guard(claim, Reason::UnexpectedClass)?;
        }
        Ok(())
    }

    /// A profile is shared by all callers, and what is known here may rule its classes out.
    pub(super) fn could_have_class(&self, object: Value, class: ClassId) -> bool {
        let known = self.editor.type_of(object);
        known.class.is_none_or(|bound| if known.exact { bound == class } else { self.vm.is_subtype(class, bound) })
    }

    /// The profile of an `aastore` holds the classes of its arrays.
    pub(super) fn check_store(&mut self, array: Value, value: Value) -> Flow<()> {
        self.record_type(array);
        if self.editor.graph.is_null(value) {
            return Ok(());
        }
        self.speculate_on_class(array)?;
        let offending_class = |this: &mut Self| [this.editor.class_of(value)][..].into();
        let exact_class = self.editor.type_of(array).exact_class();
        if let Some((_, component)) = exact_class.and_then(|class| self.vm.class(class).element) {
            let claim = self.editor.is_instance(value, component, true);
            return self.check(claim, Reason::TypeCheck, RuntimeCall::ThrowArrayStore, offending_class);
        }
        let check_class = |this: &mut Self| {
            let (array_class, class) = (this.editor.class_of(array), this.editor.class_of(value));
            let component = this.load(Place::Metadata, BasicType::Int, this.vm.abi().class.component, &[array_class]);
            let claim = this.editor.is_subtype(class, component);
            this.check(claim, Reason::TypeCheck, RuntimeCall::ThrowArrayStore, offending_class).map(|()| None)
        };
        let is_null = self.editor.is_zero(value);
        self.either(is_null, 0.1, |_| Ok(None), check_class).map(drop)
    }
}
