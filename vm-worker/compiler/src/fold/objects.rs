//! Tracks the types of references, and folds questions about objects and classes with them.

use vm_classfile::{BasicType, Kind};

use super::{Claim, Editor};
use crate::abi::ARRAY_LENGTH_OFFSET;
use crate::graph::{Guard, Op, Relation, Type, Value};
use crate::vm::{ClassId, Constant};

impl Editor<'_> {
    /// What is known about a reference in the current block.
    pub fn type_of(&self, value: Value) -> Type {
        let defined = self.defined_type(value);
        match self.newest(self.refinements.get(&value)) {
            Some((refined, _)) => self.intersect(defined, refined),
            None => defined,
        }
    }

    /// What holds for a reference whatever has been tested.
    pub(super) fn defined_type(&self, value: Value) -> Type {
        match self.graph.as_object(value) {
            Some(object) => Type::instance_of_exactly(self.vm.class_of(object)),
            None if self.graph.op(value) == Op::Mirror => Type::NON_NULL,
            None => self.graph.types[value],
        }
    }

    /// The type of a value that a descriptor gives this class. The verifier does not check interfaces (JVMS 4.10.1.2).
    pub fn declared_type(&self, class: Option<ClassId>) -> Type {
        let Some(class) = class else { return Type::default() };
        let info = self.vm.class(class);
        let is_checked = match info.element {
            Some((BasicType::Reference, component)) => self.declared_type(Some(component)).class.is_some(),
            _ => !info.is_interface,
        };
        if is_checked { Type { class: Some(class), exact: info.is_final, non_null: false } } else { Type::default() }
    }

    /// Adds what the translator knows from here on, although no one guard says so.
    pub fn refine(&mut self, value: Value, learned: Type) {
        self.refine_under(value, learned, None);
    }

    /// Learns what an [`Op::Assume`] says.
    pub fn assume_class(&mut self, assumption: Value, class: ClassId) {
        let object = self.graph.args(assumption)[0];
        self.refine_under(object, self.declared_type(Some(class)), Some(Guard::Check(assumption)));
    }

    /// Whether the object is known to be null or of this class.
    pub fn is_known_instance(&self, object: Value, class: ClassId) -> bool {
        self.graph.is_null(object) || self.decide_instance(self.type_of(object), class) == Some(true)
    }

    fn refine_under(&mut self, value: Value, learned: Type, guard: Option<Guard>) {
        let known = self.type_of(value);
        let refined = self.intersect(known, learned);
        if refined != known {
            self.refinements.entry(value).or_default().push((self.block, (refined, guard)));
        }
    }

    /// For unrelated classes, it keeps the one that says more about which methods are selected.
    fn intersect(&self, known: Type, learned: Type) -> Type {
        let keeps_class = match (known.class, learned.class) {
            (_, None) => true,
            (None, _) => false,
            _ if known.exact || learned.exact => known.exact,
            (Some(old), Some(new)) => {
                self.vm.is_subtype(old, new) || (self.vm.class(new).is_interface && !self.vm.is_subtype(new, old))
            }
        };
        Type { non_null: known.non_null || learned.non_null, ..if keeps_class { known } else { learned } }
    }

    /// What holds for a value that is one or the other.
    pub fn union(&self, first: Type, second: Type) -> Type {
        let class = first.class.zip(second.class).and_then(|(first, second)| {
            let mut ancestors = std::iter::successors(Some(first), |&class| self.vm.class(class).superclass);
            ancestors.find(|&ancestor| ancestor == second || self.vm.is_subtype(second, ancestor))
        });
        let exact = first.exact && second.exact && first.class == second.class;
        Type { class, exact, non_null: first.non_null && second.non_null }
    }

    pub fn class_of(&mut self, object: Value) -> Value {
        self.pure(Op::ClassOf, Kind::Int, &[object])
    }

    pub fn array_length(&mut self, array: Value) -> Value {
        self.pure(Op::ArrayLength, Kind::Int, &[array])
    }

    pub fn mirror(&mut self, class: Value) -> Value {
        self.pure(Op::Mirror, Kind::Reference, &[class])
    }

    /// The object is not null.
    pub fn has_class(&mut self, object: Value, class: ClassId) -> Claim {
        let (actual, wanted) = (self.class_of(object), self.class(class));
        self.test(Relation::Equal, actual, wanted)
    }

    pub fn is_subtype(&mut self, class: Value, supertype: Value) -> Claim {
        let value = self.pure(Op::IsSubtype, Kind::Int, &[class, supertype]);
        self.claim(value)
    }

    pub fn is_instance(&mut self, object: Value, class: ClassId, if_null: bool) -> Claim {
        let value = self.pure(Op::InstanceOf { class, if_null }, Kind::Int, &[object]);
        self.claim(value)
    }

    /// The object whose class this is.
    fn classified(&self, class: Value) -> Option<Value> {
        (self.graph.op(class) == Op::ClassOf).then(|| self.graph.args(class)[0])
    }

    pub(super) fn learn_types(&mut self, Claim { condition, holds }: Claim, guard: Guard) {
        let bounded = |class, non_null| Type { class: Some(class), exact: self.vm.class(class).is_final, non_null };
        let learned = match (self.graph.op(condition), self.graph.args(condition), holds) {
            (Op::Test(Relation::Equal), &[object, null], false) if self.graph.is_null(null) => {
                Some((object, Type::NON_NULL))
            }
            (Op::Test(Relation::Equal), &[class, wanted], true) => {
                self.classified(class).zip(self.graph.as_class(wanted).map(Type::instance_of_exactly))
            }
            (Op::IsSubtype, &[class, wanted], true) => {
                self.classified(class).zip(self.graph.as_class(wanted).map(|class| bounded(class, true)))
            }
            (Op::InstanceOf { class, if_null }, &[object], true) => Some((object, bounded(class, !if_null))),
            (Op::InstanceOf { if_null: true, .. }, &[object], false) => Some((object, Type::NON_NULL)),
            _ => None,
        };
        if let Some((object, learned)) = learned {
            self.refine_under(object, learned, Some(guard));
        }
    }

    pub(super) fn fold_object_query(&mut self, op: Op, args: &[Value]) -> Option<Value> {
        let subject = *args.first()?;
        match op {
            Op::ClassOf => self.type_of(subject).exact_class().map(|class| self.class(class)),
            Op::ArrayLength if matches!(self.graph.op(subject), Op::NewArray(_)) => Some(self.graph.args(subject)[1]),
            Op::ArrayLength => {
                let length =
                    self.vm.read(self.graph.as_object(subject)?, ARRAY_LENGTH_OFFSET.into(), BasicType::Int)?;
                Some(self.graph.constant(length))
            }
            Op::Mirror => {
                let class = self.graph.as_class(subject).filter(|class| class.0 != 0)?;
                Some(self.graph.constant(Constant::Object(self.vm.mirror(class))))
            }
            Op::MirroredClass => self.mirrored(subject),
            Op::IsSubtype => self.fold_subtype_test(subject, args[1]),
            Op::InstanceOf { class, if_null } => self.fold_instance_test(subject, class, if_null),
            _ => None,
        }
    }

    fn mirrored(&mut self, mirror: Value) -> Option<Value> {
        if self.graph.op(mirror) == Op::Mirror {
            return Some(self.graph.args(mirror)[0]);
        }
        self.vm.mirrored_class(self.graph.as_object(mirror)?).map(|class| self.class(class))
    }

    /// Whether an object of this type, if it is not null, is an instance of the class.
    pub fn decide_instance(&self, known: Type, wanted: ClassId) -> Option<bool> {
        let info = self.vm.class(wanted);
        if info.name == "java/lang/Object" {
            return Some(true);
        }
        let class = known.class?;
        if self.vm.is_subtype(class, wanted) {
            return Some(true);
        }
        let is_plain = |info: &crate::vm::ClassInfo| !info.is_interface && info.element.is_none();
        let is_disjoint = is_plain(&info) && is_plain(&self.vm.class(class)) && !self.vm.is_subtype(wanted, class);
        (known.exact || is_disjoint).then_some(false)
    }

    fn fold_subtype_test(&mut self, class: Value, supertype: Value) -> Option<Value> {
        if class == supertype {
            return Some(self.boolean(true));
        }
        let wanted = self.graph.as_class(supertype)?;
        let decided = match self.graph.as_class(class) {
            Some(class) => Some(self.vm.is_subtype(class, wanted)),
            None => self.classified(class).and_then(|object| self.decide_instance(self.type_of(object), wanted)),
        };
        if let Some(truth) = decided {
            return Some(self.boolean(truth));
        }
        self.vm.class(wanted).is_final.then(|| self.pure(Op::Test(Relation::Equal), Kind::Int, &[class, supertype]))
    }

    fn fold_instance_test(&mut self, object: Value, class: ClassId, if_null: bool) -> Option<Value> {
        if self.graph.is_null(object) {
            return Some(self.boolean(if_null));
        }
        let known = self.type_of(object);
        let claim = match self.decide_instance(known, class) {
            Some(truth) if truth == if_null || known.non_null => return Some(self.boolean(truth)),
            Some(true) => !self.is_zero(object),
            Some(false) => self.is_zero(object),
            None if known.non_null => {
                let (actual, wanted) = (self.class_of(object), self.class(class));
                self.is_subtype(actual, wanted)
            }
            None => return None,
        };
        Some(self.materialize(claim))
    }

    /// Whether two references are the same. A constant is on the right.
    pub(super) fn fold_identity(&mut self, left: Value, right: Value) -> Option<Value> {
        if left == right {
            return Some(self.boolean(true));
        }
        if self.graph.op(left) == Op::Mirror
            && let Some(other) = self.mirrored(right)
        {
            return Some(self.pure(Op::Test(Relation::Equal), Kind::Int, &[self.graph.args(left)[0], other]));
        }
        let is_unique = |value| matches!(self.graph.op(value), Op::New(_) | Op::NewArray(_) | Op::Constant(_));
        let is_distinct =
            (is_unique(left) && is_unique(right)) || (self.graph.is_null(right) && self.type_of(left).non_null);
        is_distinct.then(|| self.boolean(false))
    }
}
