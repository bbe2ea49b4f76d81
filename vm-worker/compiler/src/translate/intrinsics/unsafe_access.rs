//! The accesses of `jdk.internal.misc.Unsafe`, whose names are a verb, a type and an ordering.
//!
//! The id of each is its name after an underscore.

use vm_classfile::{BasicType, Kind, MethodInfo};

use crate::graph::{Access, Args, Op, Order, Place, Relation, Type, Value};
use crate::translate::Translator;
use crate::translate::calls::Call;
use crate::vm::FieldFacts;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    Get,
    Put,
    CompareAndSet,
    CompareAndExchange,
    GetAndSet,
    GetAndAdd,
}

/// Each with how many values follow the object and the offset. A longer prefix comes first.
const VERBS: [(&str, Verb, usize); 7] = [
    ("getAndSet", Verb::GetAndSet, 1),
    ("getAndAdd", Verb::GetAndAdd, 1),
    ("get", Verb::Get, 0),
    ("put", Verb::Put, 1),
    ("compareAndSet", Verb::CompareAndSet, 2),
    ("weakCompareAndSet", Verb::CompareAndSet, 2),
    ("compareAndExchange", Verb::CompareAndExchange, 2),
];

/// Each with its descriptor.
const TYPES: [(&str, BasicType, &str); 9] = [
    ("Boolean", BasicType::Boolean, "Z"),
    ("Byte", BasicType::Byte, "B"),
    ("Char", BasicType::Char, "C"),
    ("Short", BasicType::Short, "S"),
    ("Int", BasicType::Int, "I"),
    ("Long", BasicType::Long, "J"),
    ("Float", BasicType::Float, "F"),
    ("Double", BasicType::Double, "D"),
    ("Reference", BasicType::Reference, "Ljava/lang/Object;"),
];

#[derive(Clone, Copy)]
pub struct UnsafeAccess {
    verb: Verb,
    basic_type: BasicType,
    order: Order,
}

impl UnsafeAccess {
    pub fn of(class: &str, method: &MethodInfo) -> Option<UnsafeAccess> {
        if class != "jdk/internal/misc/Unsafe" {
            return None;
        }
        let (rest, verb, values) = VERBS.iter().find_map(|it| Some((method.name.strip_prefix(it.0)?, it.1, it.2)))?;
        let (rest, basic_type, value) = TYPES.iter().find_map(|it| Some((rest.strip_prefix(it.0)?, it.1, it.2)))?;
        let order = match rest {
            "" | "Plain" | "Unaligned" => Order::Plain,
            "Opaque" => Order::Opaque,
            "Acquire" => Order::Acquire,
            "Release" => Order::Release,
            "Volatile" => Order::Volatile,
            _ => return None,
        };
        let is_word = matches!(basic_type, BasicType::Int | BasicType::Long | BasicType::Reference);
        let result = match verb {
            Verb::Put => "V",
            Verb::CompareAndSet => "Z",
            _ => value,
        };
        let descriptor = format!("(Ljava/lang/Object;J{}){result}", value.repeat(values));
        let is_covered = method.descriptor == *descriptor && (is_word || matches!(verb, Verb::Get | Verb::Put));
        is_covered.then_some(UnsafeAccess { verb, basic_type, order })
    }
}

impl Translator<'_> {
    pub(super) fn access_unsafely(&mut self, unsafe_access: UnsafeAccess, call: Call) -> Option<Value> {
        let UnsafeAccess { verb, basic_type, order } = unsafe_access;
        let (args, kind) = (&call.args[1..], Some(basic_type.kind()));
        match verb {
            Verb::Get | Verb::Put => self.get_or_put(basic_type, order, args),
            Verb::GetAndSet => Some(self.emit(Op::Exchange(basic_type), kind, args)),
            Verb::GetAndAdd => Some(self.emit(Op::FetchAdd, kind, args)),
            Verb::CompareAndExchange => Some(self.emit(Op::CompareExchange(basic_type), kind, args)),
            Verb::CompareAndSet => {
                let witness = self.emit(Op::CompareExchange(basic_type), kind, args);
                let was_set = self.editor.test(Relation::Equal, witness, args[2]);
                Some(self.editor.materialize(was_set))
            }
        }
    }

    fn get_or_put(&mut self, basic_type: BasicType, order: Order, args: &[Value]) -> Option<Value> {
        let field = self.addressed_field(args[0], args[1]).filter(|field| field.basic_type == basic_type);
        let (access, mut operands): (Access, Args) = match &field {
            Some(field) => {
                let order = if order == Order::Plain { self.field_access(field).order } else { order };
                (Access { place: Place::Field, basic_type, offset: field.offset, order }, args[..1].into())
            }
            None => {
                let holds_no_fields = self.editor.graph.is_null(args[0])
                    || self.element_of(args[0]).is_some_and(|(element, _)| element != BasicType::Reference);
                let is_raw = holds_no_fields && basic_type != BasicType::Reference;
                let place = if is_raw { Place::Bytes } else { Place::Unsafe };
                (Access { place, basic_type, offset: 0, order }, args[..2].into())
            }
        };
        if let Some(&value) = args.get(2) {
            operands.push(self.editor.narrow(value, basic_type));
            self.final_stores.retain(|&(object, _), _| object != args[0]);
            self.emit(Op::Store(access), None, &operands);
            return None;
        }
        if let Some(value) = field.as_ref().and_then(|field| self.known_field(args[0], field)) {
            return Some(value);
        }
        if basic_type != BasicType::Boolean || access.place == Place::Field {
            let value = self.emit(Op::Load(access), Some(basic_type.kind()), &operands);
            self.editor.graph.nodes[value].shape = field.and_then(|field| self.holder_shape(args[0], &field));
            return Some(value);
        }
        let byte = self.emit(Op::Load(Access { basic_type: BasicType::Byte, ..access }), Some(Kind::Int), &operands);
        let is_true = self.editor.claim(byte);
        Some(self.editor.materialize(is_true))
    }

    fn addressed_field(&self, object: Value, offset: Value) -> Option<FieldFacts> {
        if !self.optimizes() {
            return None;
        }
        let offset = self.editor.graph.as_integer(offset)?;
        if let Some(constant) = self.editor.graph.as_object(object) {
            return self.vm.field_at(constant, offset);
        }
        let Type { class: Some(class), non_null: true, .. } = self.editor.type_of(object) else { return None };
        self.vm.instance_fields(class).into_iter().find(|field| i64::from(field.offset) == offset)
    }
}
