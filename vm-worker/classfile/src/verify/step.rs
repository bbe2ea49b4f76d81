//! The type rule of each instruction (JVMS 4.10.1.9). Where control goes next is the drivers' business.

use super::{Hierarchy, Mode, Type, Verdict, Verifier, rejected, require};
use crate::bytecode::{Comparands, Instruction, Listing, Literal};
use crate::{BasicType, Constant, Handler, Kind, descriptor};

impl<H: Hierarchy> Verifier<'_, '_, H> {
    /// Turns the frame before the instruction into the frame after it. Its operands have been checked.
    pub(super) fn step(&mut self, instruction: &Instruction, listing: &Listing) -> Verdict<(), H> {
        use Instruction::*;
        let result = match *instruction {
            Nop | Goto(_) | Jsr(_) | Ret(_) => return Ok(()),
            Push(Literal::Null) => Type::Null,
            Push(literal) => Type::of(literal.kind()),
            LoadConstant(index) => self.constant_type(index)?,
            Load(kind, local) => self.read_local(kind, local)?,
            Store(kind, local) => return self.pop_kind(kind).map(|value| self.frame.store(local.into(), value)),
            Increment { local, .. } => return self.read_local(Kind::Int, local).map(drop),
            ArrayLoad(element) => self.pop_element(element)?,
            ArrayStore(element) => {
                self.pop(Type::of(element.kind()))?;
                return self.pop_element(element).map(drop);
            }
            Stack(op) => return self.shuffle(op),
            Binary(op, kind) => {
                self.pop(if op.is_shift() { Type::Int } else { Type::of(kind) })?;
                self.pop(Type::of(kind))?
            }
            Negate(kind) => self.pop(Type::of(kind))?,
            Convert { from, to } => self.pop(Type::of(from)).map(|_| Type::of(to.kind()))?,
            Compare { kind, .. } => self.pop_times(2, Type::of(kind)).map(|()| Type::Int)?,
            If { comparands: Comparands::ReferenceAndNull, .. } => return self.pop_kind(Kind::Reference).map(drop),
            If { comparands: Comparands::References, .. } => {
                return self.pop_identity().and_then(|()| self.pop_identity());
            }
            If { comparands, .. } => return self.pop_times(comparands.operands().1, Type::Int),
            Switch(_) => return self.pop_times(1, Type::Int),
            Return(kind) => return self.leave_method(kind),
            GetStatic(index) => self.field_type(index)?,
            PutStatic(index) => return self.field_type(index).and_then(|field| self.pop_times(1, field)),
            GetField(index) => self.pop_holder(index).and_then(|()| self.field_type(index))?,
            PutField(index) => return self.put_field(index),
            Invoke(kind, index) => return self.invoke(kind, index, listing),
            New(_) => {
                // An object from an earlier turn of a loop must not count as initialized along with this one.
                self.frame.initialize(Type::Uninitialized(self.bci), Type::Top);
                Type::Uninitialized(self.bci)
            }
            NewArray(element) => self.pop(Type::Int).map(|_| Type::Primitives(1, element))?,
            NewReferenceArray(index) => {
                self.pop(Type::Int)?;
                self.class_type(index)?.array_of().unwrap_or(Type::Top)
            }
            NewMultiArray { class, dimensions } => {
                self.pop_times(dimensions.into(), Type::Int)?;
                self.class_type(class)?
            }
            ArrayLength => self.pop_array(Type::is_array).map(|_| Type::Int)?,
            Throw => return self.pop_times(1, Type::THROWABLE),
            CheckCast(index) => self.pop(Type::OBJECT).and_then(|_| self.class_type(index))?,
            InstanceOf(_) => self.pop(Type::OBJECT).map(|_| Type::Int)?,
            MonitorEnter | MonitorExit => return self.pop_identity(),
        };
        self.push(result)
    }

    fn pop_times(&mut self, count: usize, expected: Type) -> Verdict<(), H> {
        (0..count).try_for_each(|_| self.pop(expected).map(drop))
    }

    /// Pops an object of which only the identity is used. With stack maps it need not be initialized.
    fn pop_identity(&mut self) -> Verdict<(), H> {
        match self.mode {
            Mode::Checking => self.pop_kind(Kind::Reference).map(drop),
            Mode::Inference => self.pop_times(1, Type::OBJECT),
        }
    }

    /// Pops an index and an array, and returns the type of the element.
    fn pop_element(&mut self, element: BasicType) -> Verdict<Type, H> {
        self.pop(Type::Int)?;
        if element == BasicType::Reference {
            let array = self.pop_array(|array| array.reference_component().is_some())?;
            return Ok(array.reference_component().unwrap_or(Type::Null));
        }
        let other = if element == BasicType::Byte { BasicType::Boolean } else { element };
        self.pop_array(|array| array == Type::Primitives(1, element) || array == Type::Primitives(1, other))?;
        Ok(Type::of(element.kind()))
    }

    fn leave_method(&mut self, kind: Option<Kind>) -> Verdict<(), H> {
        let wrong_type = "Wrong return type in function";
        let result = descriptor::result(&self.method.descriptor);
        let Some(kind) = kind else {
            require(result == "V", self.worded("Method expects a return value", wrong_type))?;
            return require(!self.frame.this_uninitialized, "Constructor must call super() or this() before return");
        };
        let value = self.pop_kind(kind)?;
        require(result != "V", self.worded("Method does not expect a return value", wrong_type))?;
        let declared = self.types.of_descriptor(result);
        if !self.types.is_assignable(value, declared)? {
            return Err(self.mismatch(self.worded("Bad return type", wrong_type), value, declared));
        }
        Ok(())
    }

    fn constant_type(&mut self, index: u16) -> Verdict<Type, H> {
        let class = match self.class.pool.get(index) {
            Some(Constant::String { .. }) => "java/lang/String",
            Some(Constant::Class { .. }) => "java/lang/Class",
            Some(Constant::MethodHandle { .. }) => "java/lang/invoke/MethodHandle",
            Some(Constant::MethodType { .. }) => "java/lang/invoke/MethodType",
            Some(Constant::Dynamic { .. }) => return self.field_type(index),
            _ => return Ok(self.class.pool.loadable_kind(index).map_or(Type::Top, Type::of)),
        };
        Ok(self.types.of_class(class))
    }

    pub(super) fn class_type(&mut self, index: u16) -> Verdict<Type, H> {
        Ok(self.types.of_class(self.class_name(index)?))
    }

    /// What each handler finds on the stack.
    pub(super) fn caught_types(&mut self, handlers: &[Handler]) -> Verdict<Vec<Type>, H> {
        require(handlers.is_empty() || self.code.max_stack > 0, "Operand stack overflow")?;
        let caught_type = |handler: &Handler| {
            let caught = if handler.catch_type == 0 { Type::THROWABLE } else { self.class_type(handler.catch_type)? };
            if self.types.is_assignable(caught, Type::THROWABLE)? {
                return Ok(caught);
            }
            Err(rejected(format!("Catch type is not a subclass of Throwable in exception handler {}", handler.handler)))
        };
        handlers.iter().map(caught_type).collect()
    }
}
