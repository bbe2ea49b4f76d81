//! Fields, elements, allocation and class initialization.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::{Flow, Translator};
use crate::abi::{ARRAY_BASE_OFFSET, RuntimeCall};
use crate::graph::{Access, Node, Op, Order, Place, Shape, Type, Value};
use crate::output::{Dependency, Reason};
use crate::vm::{ClassId, Constancy, Constant, FieldFacts, MethodFacts};

/// An array of arrays with more rows than this is left to the runtime.
const MAX_INLINE_ROWS: i64 = 8;

impl Translator<'_> {
    /// JVMS 5.5. A static method of the class, or a method of a subclass's, can run only once that has begun.
    pub(super) fn initialize(&mut self, class: ClassId) -> Flow<()> {
        let is_under_way = |facts: &MethodFacts| facts.holder == class && facts.info.flags.is_static();
        if self.vm.class(class).is_initialized || self.activations.iter().any(|it| is_under_way(&it.facts)) {
            return Ok(());
        }
        let class = self.editor.class(class);
        let access = Access::plain(Place::Native, BasicType::Boolean, self.vm.abi().class.initialized);
        let flag = self.emit(Op::Load(Access { order: Order::Acquire, ..access }), Some(Kind::Int), &[class]);
        let is_due = self.editor.is_zero(flag);
        let run = |this: &mut Self| {
            this.retryable(Op::Runtime(RuntimeCall::InitializeClass), None, &[class]);
            Ok(None)
        };
        self.either(is_due, 0.0, run, |_| Ok(None)).map(drop)
    }

    fn linked_field(&mut self) -> Flow<FieldFacts> {
        let (method, bci) = self.position();
        self.linked(self.vm.linked_field(method, bci))
    }

    /// The object that holds the field: the class's mirror for a static one.
    fn pop_holder(&mut self, field: &FieldFacts) -> Flow<Value> {
        if !field.is_static {
            let object = self.pop_object()?;
            self.note_verified(object, Shape::Instance(field.holder));
            return Ok(object);
        }
        self.initialize(field.holder)?;
        let class = self.editor.class(field.holder);
        Ok(self.editor.mirror(class))
    }

    pub(super) fn field_access(&self, field: &FieldFacts) -> Access {
        let place =
            if field.constancy == Constancy::Final && !field.is_static { Place::FinalField } else { Place::Field };
        // The collector clears a referent, and a new target must reach every caller that loops.
        let is_referent = field.offset == self.vm.abi().fields.referent && field.name == "referent";
        let order = match field.is_volatile {
            true => Order::Volatile,
            false if is_referent || field.constancy == Constancy::CallSiteTarget => Order::Opaque,
            false => Order::Plain,
        };
        Access { place, basic_type: field.basic_type, offset: field.offset, order }
    }

    pub(super) fn get_field(&mut self) -> Flow<Value> {
        let field = self.linked_field()?;
        let object = self.pop_holder(&field)?;
        if let Some(value) = self.known_field(object, &field) {
            return Ok(value);
        }
        let value = self.emit(Op::Load(self.field_access(&field)), Some(field.basic_type.kind()), &[object]);
        self.editor.graph.nodes[value].shape = self.holder_shape(object, &field);
        Ok(self.typed(value, self.editor.declared_type(field.declared_class)))
    }

    /// What an object must be to have the field. A static one's is a constant mirror.
    pub(super) fn holder_shape(&self, object: Value, field: &FieldFacts) -> Option<Shape> {
        let class = if field.is_static { self.editor.type_of(object).class } else { Some(field.holder) };
        class.map(Shape::Instance)
    }

    /// What a field that no longer changes holds.
    pub(super) fn known_field(&mut self, object: Value, field: &FieldFacts) -> Option<Value> {
        let Some(holder) = self.editor.graph.as_object(object) else {
            if field.name == "value"
                && let Some(&content) = self.boxes.get(&object)
            {
                return Some(content);
            }
            let store = &self.editor.graph.nodes[*self.final_stores.get(&(object, field.offset))?];
            return self.editor.dominators.dominates(store.block, self.editor.block).then(|| store.args[1]);
        };
        let read = || self.vm.read(holder, field.offset.into(), field.basic_type);
        match field.constancy {
            Constancy::Mutable => None,
            _ if field.is_static && !self.vm.class(field.holder).is_initialized => None,
            Constancy::Final => read().map(|constant| self.editor.graph.constant(constant)),
            Constancy::Stable { dimensions } => self.stable(read()?, dimensions),
            Constancy::CallSiteTarget if !self.speculates() => None,
            Constancy::CallSiteTarget => {
                let Constant::Object(target) = read()? else { return None };
                self.depend_on(Dependency::CallSiteTarget { site: holder, target });
                Some(self.editor.graph.constant(Constant::Object(target)))
            }
        }
    }

    /// A stable variable is constant once it has left its default value.
    fn stable(&mut self, constant: Constant, dimensions: u8) -> Option<Value> {
        let value = self.editor.graph.constant(constant);
        if value == self.editor.graph.zero(self.editor.graph.kind(value)) {
            return None;
        }
        if dimensions > 0 {
            self.stable_arrays.insert(value, dimensions);
        }
        Some(value)
    }

    pub(super) fn put_field(&mut self) -> Flow<()> {
        let field = self.linked_field()?;
        let value = self.pop(field.basic_type.kind())?;
        let object = self.pop_holder(&field)?;
        // A load of the field may be replaced by this value.
        if let Some(class) = self.editor.declared_type(field.declared_class).class {
            self.note_verified(value, Shape::Instance(class));
        }
        let (access, value) = (self.field_access(&field), self.editor.narrow(value, field.basic_type));
        let store = self.emit(Op::Store(access), None, &[object, value]);
        self.top_mut().has_stored_final |= field.is_final && !field.is_static;
        if access.place == Place::FinalField {
            self.final_stores.insert((object, field.offset), store);
        }
        Ok(())
    }

    /// Pops an index and an array, and checks both.
    fn pop_element(&mut self, element: BasicType) -> Flow<[Value; 2]> {
        let index = self.pop(Kind::Int)?;
        let array = self.pop(Kind::Reference)?;
        self.note_verified(array, Shape::ArrayOf(element));
        self.check_index(array, index).map(|()| [array, index])
    }

    pub(super) fn element_of(&self, array: Value) -> Option<(BasicType, ClassId)> {
        self.vm.class(self.editor.type_of(array).class?).element
    }

    pub(super) fn load_element(&mut self, element: BasicType) -> Flow<Value> {
        let [array, index] = self.pop_element(element)?;
        if let Some(value) = self.known_element(array, index, element) {
            return Ok(value);
        }
        let value = self.load(Place::Element, element, ARRAY_BASE_OFFSET, &[array, index]);
        let component = match self.element_of(array) {
            Some((_, component)) if element == BasicType::Reference => Some(component),
            _ => None,
        };
        // The element's type holds only where the array's does.
        let array_class = component.and(self.editor.type_of(array).class);
        self.editor.graph.nodes[value].shape = Some(array_class.map_or(Shape::ArrayOf(element), Shape::Instance));
        Ok(self.typed(value, self.editor.declared_type(component)))
    }

    fn known_element(&mut self, array: Value, index: Value, element: BasicType) -> Option<Value> {
        let dimensions = *self.stable_arrays.get(&array)?;
        let offset =
            i64::from(ARRAY_BASE_OFFSET) + (self.editor.graph.as_integer(index)? << self.vm.abi().size_shift(element));
        self.stable(self.vm.read(self.editor.graph.as_object(array)?, offset, element)?, dimensions - 1)
    }

    pub(super) fn store_element(&mut self, element: BasicType) -> Flow<()> {
        let value = self.pop(element.kind())?;
        let [array, index] = self.pop_element(element)?;
        let value = match element {
            BasicType::Reference => self.check_store(array, value).map(|()| value)?,
            BasicType::Byte => self.byte_or_boolean(array, value),
            _ => value,
        };
        self.emit(Op::Store(Access::plain(Place::Element, element, ARRAY_BASE_OFFSET)), None, &[array, index, value]);
        Ok(())
    }

    /// `bastore` keeps only the lowest bit if the array holds booleans (JVMS 6.5).
    fn byte_or_boolean(&mut self, array: Value, value: Value) -> Value {
        let bit = self.editor.binary_with(BinaryOp::And, value, 1);
        match self.element_of(array) {
            Some((BasicType::Byte, _)) => value,
            Some(_) => bit,
            None if bit == value => value,
            None => {
                let holds_booleans = self.editor.has_class(array, self.vm.primitive_array_class(BasicType::Boolean));
                self.editor.select(holds_booleans, bit, value)
            }
        }
    }

    pub(super) fn new_instance(&mut self, class: ClassId) -> Flow<Value> {
        let info = self.vm.class(class);
        if info.is_abstract || info.is_interface || info.name == "java/lang/Class" {
            return self.leave(Reason::Rare);
        }
        self.initialize(class)?;
        let object = self.retryable(Op::New(class), Some(Kind::Reference), &[]);
        Ok(self.typed(object, Type::instance_of_exactly(class)))
    }

    pub(super) fn new_array(&mut self, class: ClassId, length: Value) -> Value {
        let (element, _) = self.vm.class(class).element.expect("an array class has elements");
        let class_value = self.editor.class(class);
        let array = self.retryable(Op::NewArray(element), Some(Kind::Reference), &[class_value, length]);
        self.typed(array, Type::instance_of_exactly(class))
    }

    pub(super) fn new_multi_array(&mut self, class: ClassId, dimensions: u8) -> Flow<Value> {
        let lengths = self.pop_all((0..dimensions).map(|_| Kind::Int))?;
        let row_count = |&length: &Value| self.editor.graph.as_integer(length).filter(|&count| count > 0);
        let outer_lengths = lengths.iter().rev().skip(1);
        let rows = outer_lengths.map(row_count).try_fold(1, |product: i64, count| product.checked_mul(count?));
        if self.optimizes() && rows.is_some_and(|rows| rows <= MAX_INLINE_ROWS) {
            return Ok(self.new_rows(class, &lengths));
        }
        let buffer = self.load(Place::Thread, BasicType::Long, self.vm.abi().thread.exit_buffer, &[]);
        for (slot, length) in (0..).zip(lengths) {
            let length = self.editor.convert(length, BasicType::Long);
            self.emit(Op::Store(Access::plain(Place::Native, BasicType::Long, 8 * slot)), None, &[buffer, length]);
        }
        let args = [self.editor.class(class), self.editor.int(dimensions.into())];
        let array = self.retryable(Op::Runtime(RuntimeCall::NewMultiArray), Some(Kind::Reference), &args);
        Ok(self.typed(array, Type::instance_of_exactly(class)))
    }

    /// All lengths but the last are positive constants. The rows come first, so that their array is young when it is filled.
    fn new_rows(&mut self, class: ClassId, lengths: &[Value]) -> Value {
        let count = if lengths.len() > 1 { self.editor.graph.as_integer(lengths[0]).unwrap_or(0) } else { 0 };
        let (_, row_class) = self.vm.class(class).element.expect("an array class has elements");
        let rows: Vec<Value> = (0..count).map(|_| self.new_rows(row_class, &lengths[1..])).collect();
        let array = self.new_array(class, lengths[0]);
        let access = Access::plain(Place::Element, BasicType::Reference, ARRAY_BASE_OFFSET);
        for (index, row) in (0..).zip(rows) {
            let index = self.editor.int(index);
            self.emit(Op::Store(access), None, &[array, index, row]);
        }
        array
    }

    pub(super) fn is_object_constructor(&self, facts: &MethodFacts) -> bool {
        facts.info.name == "<init>" && self.vm.class(facts.holder).superclass.is_none()
    }

    /// All that `Object`'s constructor does.
    pub(super) fn register_finalizer(&mut self, object: Value) -> Flow<()> {
        let has_finalizer = match self.editor.type_of(object).exact_class() {
            Some(class) => self.editor.boolean(self.vm.class(class).has_finalizer),
            None => {
                let class = self.editor.class_of(object);
                self.load(Place::Metadata, BasicType::Boolean, self.vm.abi().class.has_finalizer, &[class])
            }
        };
        let has_finalizer = self.editor.claim(has_finalizer);
        let op = Op::Runtime(RuntimeCall::RegisterFinalizer);
        let register = |this: &mut Self| {
            if !this.is_object_constructor(&this.top().facts) {
                return this.throwing(op, None, &[object]);
            }
            // The method returns at once, and its caller looks for an exception.
            this.safepoint(Node::new(op, None, &[object]));
            Ok(None)
        };
        self.either(has_finalizer, 0.0, register, |_| Ok(None)).map(drop)
    }
}
