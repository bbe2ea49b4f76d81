//! Which allocations can be removed, and which uses allow that.

use vm_classfile::BasicType;

use crate::abi::ARRAY_BASE_OFFSET;
use crate::graph::{Graph, Op, Place, Relation, Value};
use crate::output::Form;
use crate::vm::{ClassId, Vm};

pub const MAX_ARRAY_LENGTH: i64 = 32;
const MAX_FIELDS: usize = 32;

/// The uses that can be removed with an object, besides its accesses.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pub locks: bool,
    pub comparisons: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Candidate {
    pub class: ClassId,
    pub form: Form,
    /// Those that are accessed, by offset. A box always has its content.
    pub fields: Vec<(i32, BasicType)>,
}

impl Candidate {
    pub fn of(vm: &dyn Vm, graph: &Graph, value: Value) -> Option<Candidate> {
        match graph.op(value) {
            Op::New(class) => {
                let info = vm.class(class);
                let is_plain = !info.has_finalizer && !info.is_reference;
                is_plain.then(|| Candidate { class, form: Form::Instance, fields: Vec::new() })
            }
            Op::NewArray(_) => {
                let &[class, length] = graph.args(value) else { return None };
                let length = graph.as_integer(length).filter(|it| (0..=MAX_ARRAY_LENGTH).contains(it))?;
                Some(Candidate { class: graph.as_class(class)?, form: Form::Array(length as u32), fields: Vec::new() })
            }
            Op::Box(class) => {
                let fields = vm.instance_fields(class).iter().map(|field| (field.offset, field.basic_type)).collect();
                Some(Candidate { class, form: Form::Box, fields })
            }
            _ => None,
        }
    }

    /// The field or element of its first argument that a node accesses, if that is known.
    pub fn accessed_field(&self, vm: &dyn Vm, graph: &Graph, value: Value) -> Option<(i32, BasicType)> {
        let op = graph.op(value);
        let (Op::Load(access) | Op::Store(access)) = op else { return None };
        let offset = match (access.place, self.form) {
            (Place::Field | Place::FinalField, Form::Instance) => access.offset,
            (Place::Field | Place::FinalField, Form::Box) if matches!(op, Op::Load(_)) => access.offset,
            (Place::Element, Form::Array(length)) => {
                let index =
                    graph.as_integer(graph.args(value)[1]).filter(|index| (0..length.into()).contains(index))?;
                ARRAY_BASE_OFFSET + ((index as i32) << vm.abi().size_shift(access.basic_type))
            }
            _ => return None,
        };
        Some((offset, access.basic_type))
    }

    /// Whether the object can still be removed if it is this argument of the user. Notes the field that it accesses.
    pub fn admit(&mut self, vm: &dyn Vm, graph: &Graph, user: Value, position: usize, tolerance: Tolerance) -> bool {
        if position == 0
            && let Some(field) = self.accessed_field(vm, graph, user)
        {
            if !self.fields.contains(&field) {
                self.fields.push(field);
            }
            return self.fields.len() <= MAX_FIELDS && self.fields.iter().filter(|it| it.0 == field.0).count() == 1;
        }
        let has_own_identity = self.form != Form::Box;
        match graph.op(user) {
            Op::KeepAlive | Op::Publish | Op::Assume(_) | Op::ArrayLength => true,
            Op::Lock | Op::Unlock => tolerance.locks && has_own_identity,
            Op::Test(Relation::Equal) => tolerance.comparisons && has_own_identity,
            _ => false,
        }
    }
}
