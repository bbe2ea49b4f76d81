//! Verification types, and how they are assigned and merged (JVMS 4.10.1.2, 4.10.2.2).

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Fault, Hierarchy, Mode, Verdict};
use crate::{BasicType, Bci, Kind, MemberRef, Name, descriptor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    /// Unusable. It also fills the second slot of a long or a double.
    Top,
    Int,
    Float,
    Long,
    Double,
    Null,
    UninitializedThis,
    /// Made by the `new` at this index.
    Uninitialized(Bci),
    /// A class, or an array of a class: the number of dimensions, and the innermost element.
    Object(u8, ClassId),
    /// Has at least one dimension.
    Primitives(u8, BasicType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ClassId(u32);

/// Their ids are their positions.
const WELL_KNOWN: [&str; 4] =
    ["java/lang/Object", "java/lang/Throwable", "java/lang/Cloneable", "java/io/Serializable"];
const OBJECT: ClassId = ClassId(0);
const ARRAY_INTERFACES: [ClassId; 2] = [ClassId(2), ClassId(3)];

impl Type {
    pub const OBJECT: Type = Type::Object(0, OBJECT);
    pub const THROWABLE: Type = Type::Object(0, ClassId(1));

    /// The most general type of initialized values of this kind.
    pub fn of(kind: Kind) -> Type {
        match kind {
            Kind::Int => Type::Int,
            Kind::Long => Type::Long,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::Reference => Type::OBJECT,
        }
    }

    pub fn is_wide(self) -> bool {
        matches!(self, Type::Long | Type::Double)
    }

    pub fn is_uninitialized(self) -> bool {
        matches!(self, Type::UninitializedThis | Type::Uninitialized(_))
    }

    pub fn is_initialized_reference(self) -> bool {
        matches!(self, Type::Null | Type::Object(..) | Type::Primitives(..))
    }

    pub fn is_reference(self) -> bool {
        self.is_initialized_reference() || self.is_uninitialized()
    }

    pub fn is_array(self) -> bool {
        matches!(self, Type::Object(1.., _) | Type::Primitives(..))
    }

    /// `None` unless this is an array of references.
    pub fn reference_component(self) -> Option<Type> {
        match self {
            Type::Object(dimensions @ 1.., class) => Some(Type::Object(dimensions - 1, class)),
            Type::Primitives(dimensions @ 2.., element) => Some(Type::Primitives(dimensions - 1, element)),
            _ => None,
        }
    }

    /// `None` if it would have too many dimensions.
    pub fn array_of(self) -> Option<Type> {
        match self {
            Type::Object(dimensions, class) => Some(Type::Object(dimensions.checked_add(1)?, class)),
            Type::Primitives(dimensions, element) => Some(Type::Primitives(dimensions.checked_add(1)?, element)),
            _ => None,
        }
    }

    pub fn slots(self) -> impl Iterator<Item = Type> {
        [self, Type::Top].into_iter().take(1 + usize::from(self.is_wide()))
    }
}

/// The class names that one class's verification has met, and what it has learnt of them.
pub(super) struct Types<'a, H> {
    hierarchy: &'a mut H,
    pub mode: Mode,
    pub this: Type,
    this_name: &'a str,
    this_superclasses: Option<Vec<Name>>,
    names: Vec<Cow<'a, str>>,
    ids: FxHashMap<Cow<'a, str>, ClassId>,
    /// Whether the first is assignable to the second.
    assignable: FxHashMap<(ClassId, ClassId), bool>,
}

fn failed<E>(error: E) -> Box<Fault<E>> {
    Box::new(Fault::Hierarchy(error))
}

impl<'a, H: Hierarchy> Types<'a, H> {
    pub fn new(this_name: &'a str, hierarchy: &'a mut H) -> Self {
        let (names, ids, assignable) = Default::default();
        let mut types = Types {
            hierarchy,
            mode: Mode::Checking,
            this: Type::Top,
            this_name,
            this_superclasses: None,
            names,
            ids,
            assignable,
        };
        for name in WELL_KNOWN {
            types.intern(name.into());
        }
        types.this = types.of_class(this_name);
        types
    }

    fn intern(&mut self, name: Cow<'a, str>) -> ClassId {
        *self.ids.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            ClassId(self.names.len() as u32 - 1)
        })
    }

    /// From the text of a Class constant.
    pub fn of_class(&mut self, name: &'a str) -> Type {
        if name.starts_with('[') { self.of_descriptor(name) } else { Type::Object(0, self.intern(name.into())) }
    }

    /// `Top`, which no instruction can use, for `V` and for what is not a field descriptor.
    pub fn of_descriptor(&mut self, text: &'a str) -> Type {
        let Ok(dimensions) = u8::try_from(descriptor::dimensions(text)) else { return Type::Top };
        let element = &text[dimensions.into()..];
        match descriptor::basic_type(element) {
            Some(BasicType::Reference) => descriptor::class_name(element)
                .map_or(Type::Top, |name| Type::Object(dimensions, self.intern(name.into()))),
            Some(primitive) if dimensions == 0 => Type::of(primitive.kind()),
            Some(primitive) => Type::Primitives(dimensions, primitive),
            None => Type::Top,
        }
    }

    pub fn describe(&self, described: Type) -> String {
        let array = |dimensions: u8, element: &str| format!("'{element}{}'", "[]".repeat(dimensions.into()));
        match described {
            Type::Object(dimensions, class) => array(dimensions, &self.names[class.0 as usize]),
            Type::Primitives(dimensions, element) => array(dimensions, element.java_name()),
            Type::Int => "integer".into(),
            Type::UninitializedThis => "uninitializedThis".into(),
            Type::Uninitialized(bci) => format!("uninitialized {bci}"),
            other => format!("{other:?}").to_lowercase(),
        }
    }

    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Verdict<bool, H> {
        if from == to || to == Type::Top { Ok(true) } else { self.is_proper_subtype(from, to) }
    }

    fn is_proper_subtype(&mut self, from: Type, to: Type) -> Verdict<bool, H> {
        match (from, to) {
            (Type::Null, Type::Object(..) | Type::Primitives(..)) => Ok(true),
            (_, Type::OBJECT) => Ok(from.is_initialized_reference()),
            (Type::Object(0, from), Type::Object(0, to)) => self.is_class_assignable(from, to),
            // HotSpot's inference takes such an array for an `Object`, and so for any interface.
            (Type::Primitives(1, _), Type::Object(0, to)) if self.mode == Mode::Inference => {
                self.hierarchy.is_interface(&self.names[to.0 as usize]).map_err(failed)
            }
            (_, Type::Object(0, to)) => Ok(from.is_array() && ARRAY_INTERFACES.contains(&to)),
            _ => match from.reference_component().zip(to.reference_component()) {
                Some((from, to)) => self.is_assignable(from, to),
                None => Ok(false),
            },
        }
    }

    /// Any class is assignable to an interface: that is checked when a method is called.
    fn is_class_assignable(&mut self, from: ClassId, to: ClassId) -> Verdict<bool, H> {
        if let Some(&known) = self.assignable.get(&(from, to)) {
            return Ok(known);
        }
        let (from_name, to_name) = (&self.names[from.0 as usize], &self.names[to.0 as usize]);
        let assignable = self.hierarchy.is_interface(to_name).map_err(failed)?
            || self.hierarchy.is_subclass(from_name, to_name).map_err(failed)?;
        self.assignable.insert((from, to), assignable);
        Ok(assignable)
    }

    /// Whether the class being verified extends one of this name.
    pub fn is_superclass(&mut self, class: &str) -> Verdict<bool, H> {
        let superclasses = match &mut self.this_superclasses {
            Some(known) => known,
            unknown => unknown.insert(self.hierarchy.superclasses(self.this_name).map_err(failed)?),
        };
        Ok(superclasses.iter().any(|name| name == class))
    }

    /// Whether code of this class may reach `member` through `receiver` (JVMS 4.10.1.8).
    pub fn passes_protected_check(&mut self, member: MemberRef, receiver: Type) -> Verdict<bool, H> {
        if receiver == self.this {
            return Ok(true);
        }
        if !self.is_superclass(member.class_name)? || !self.hierarchy.is_protected_elsewhere(member).map_err(failed)? {
            return Ok(true);
        }
        let is_array_clone = receiver.is_array() && member.name == "clone" && member.class_name == WELL_KNOWN[0];
        Ok(is_array_clone || (receiver != Type::OBJECT && self.is_assignable(receiver, self.this)?))
    }

    /// The most specific type that both are assignable to, where interfaces count as `Object`.
    pub fn merge(&mut self, known: Type, incoming: Type) -> Verdict<Type, H> {
        Ok(match (known, incoming) {
            _ if known == incoming => known,
            _ if !known.is_initialized_reference() || !incoming.is_initialized_reference() => Type::Top,
            (Type::Null, other) | (other, Type::Null) => other,
            (Type::OBJECT, _) | (_, Type::OBJECT) => Type::OBJECT,
            (Type::Object(0, known), Type::Object(0, incoming)) => Type::Object(0, self.common_class(known, incoming)?),
            _ => match known.reference_component().zip(incoming.reference_component()) {
                Some((known, incoming)) => self.merge(known, incoming)?.array_of().unwrap_or(Type::OBJECT),
                None => Type::OBJECT,
            },
        })
    }

    fn common_class(&mut self, known: ClassId, incoming: ClassId) -> Verdict<ClassId, H> {
        let (known, incoming) = (self.lineage(known)?, self.lineage(incoming)?);
        Ok(known.into_iter().find(|class| incoming.contains(class)).unwrap_or(OBJECT))
    }

    /// The class and its superclasses.
    fn lineage(&mut self, class: ClassId) -> Verdict<Vec<ClassId>, H> {
        let superclasses = self.hierarchy.superclasses(&self.names[class.0 as usize]).map_err(failed)?;
        Ok([class].into_iter().chain(superclasses.iter().map(|name| self.intern(name.to_string().into()))).collect())
    }
}
