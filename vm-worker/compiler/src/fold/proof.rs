//! Proves that a node cannot fault in the current block, and says which guards the proof rests on.
//!
//! It goes by the node's own arguments, and by what tests have shown about them. So it does not matter how a test was
//! written, or folded: one that can no longer be seen to protect the node leaves it without a proof.

use vm_classfile::{BasicType, Kind};

use super::{Claim, Editor};
use crate::graph::{Guard, Guards, Node, Op, Place, Relation, Shape, Type, Value};

impl Editor<'_> {
    /// It may add pure nodes that nothing uses.
    pub fn guards_for(&mut self, value: Value) -> Option<Guards> {
        self.evidence.replace(Some(Guards::new()));
        let is_proven = self.prove_safe(value);
        let evidence = self.evidence.take();
        if is_proven { evidence } else { None }
    }

    pub(super) fn cite(&self, guard: Guard) {
        if let Some(evidence) = &mut *self.evidence.borrow_mut()
            && !evidence.contains(&guard)
        {
            evidence.push(guard);
        }
    }

    fn prove_safe(&mut self, value: Value) -> bool {
        let Node { op, shape, ref args, .. } = self.graph.nodes[value];
        let args = args.clone();
        match (op, shape) {
            (Op::Binary(_) | Op::Math(_), _) => {
                let is_zero = self.is_zero(args[1]);
                self.prove(!is_zero)
            }
            (Op::ClassOf, _) => self.prove_type(args[0], |known| known.non_null),
            (Op::ArrayLength, _) => self.prove_object(args[0], Shape::Array),
            (Op::MirroredClass, _) => {
                self.vm.boot_class("java/lang/Class").is_some_and(|it| self.prove_object(args[0], Shape::Instance(it)))
            }
            (Op::Mirror | Op::IsSubtype, _) => args.iter().all(|&class| self.is_class(class)),
            (Op::Load(access), _) if access.place == Place::Metadata => self.is_class(args[0]),
            (Op::Load(access), _) if access.place == Place::ThreadIdentity => true,
            (Op::Load(access), Some(shape)) if access.place == Place::Element => {
                self.prove_object(args[0], shape) && self.prove_index(args[0], args[1])
            }
            (Op::Load(_), Some(shape)) => self.prove_object(args[0], shape),
            _ => false,
        }
    }

    fn prove(&self, claim: Claim) -> bool {
        self.decide(claim) == Some(true)
    }

    fn prove_index(&mut self, array: Value, index: Value) -> bool {
        let Some(length) = self.simplify(Op::ArrayLength, Kind::Int, &[array]) else { return false };
        let is_inside = self.test(Relation::Below, index, length);
        self.prove(is_inside)
    }

    /// A class that is read from another, as its superclass is, may be zero.
    fn is_class(&self, value: Value) -> bool {
        matches!(self.graph.op(value), Op::ClassOf | Op::MirroredClass)
            || self.graph.as_class(value).is_some_and(|class| class.0 != 0)
    }

    fn prove_object(&self, object: Value, shape: Shape) -> bool {
        let mut verified = self.graph.verified_shapes.get(&object).into_iter().flatten();
        let has_shape = |known: Type| known.class.is_some_and(|class| self.implies(Shape::Instance(class), shape));
        self.prove_type(object, |known| known.non_null)
            && (verified.any(|&known| self.implies(known, shape)) || self.prove_type(object, has_shape))
    }

    /// Cites the earliest guard that is enough, so that the node may move as far as can be.
    fn prove_type(&self, object: Value, is_enough: impl Fn(Type) -> bool) -> bool {
        if is_enough(self.defined_type(object)) {
            return true;
        }
        let mut refinements = self.refinements.get(&object).into_iter().flatten();
        let earliest =
            refinements.find(|&&(block, (known, _))| self.dominators.dominates(block, self.block) && is_enough(known));
        let Some(&(_, (_, Some(guard)))) = earliest else { return false };
        self.cite(guard);
        true
    }

    pub fn implies(&self, known: Shape, wanted: Shape) -> bool {
        match (known, wanted) {
            (Shape::Instance(class), Shape::Instance(supertype)) => self.vm.is_subtype(class, supertype),
            (Shape::Instance(class), _) => match self.vm.class(class).element {
                Some((BasicType::Boolean, _)) => self.implies(Shape::ArrayOf(BasicType::Byte), wanted),
                Some((element, _)) => self.implies(Shape::ArrayOf(element), wanted),
                None => false,
            },
            _ => known == wanted || wanted == Shape::Array,
        }
    }
}
