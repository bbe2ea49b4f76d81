//! The type rules of field accesses and calls, with those of constructors and protected members (JVMS 4.10.1.8, 4.10.1.9).

use super::frame::BAD_OPERAND;
use super::{Hierarchy, Mode, Type, Verdict, Verifier, rejected, require};
use crate::bytecode::{Instruction, InvokeKind, Listing};
use crate::{MemberRef, MemberTag, descriptor};

impl<'a, H: Hierarchy> Verifier<'_, 'a, H> {
    pub(super) fn field_type(&mut self, index: u16) -> Verdict<Type, H> {
        Ok(self.types.of_descriptor(self.name_and_type(index)?.1))
    }

    pub(super) fn put_field(&mut self, index: u16) -> Verdict<(), H> {
        let value = self.field_type(index)?;
        self.pop(value)?;
        // A constructor may set its own class's fields before it calls the superclass's.
        if self.frame.stack.last() == Some(&Type::UninitializedThis) {
            let field = self.member(index)?;
            let mut declared = self.class.fields.iter();
            if field.class_name == self.class.name
                && declared.any(|it| it.name == *field.name && it.descriptor == *field.descriptor)
            {
                return self.pop_slot().map(drop);
            }
        }
        self.pop_holder(index)
    }

    /// Pops the object whose field or virtual method is used.
    pub(super) fn pop_holder(&mut self, index: u16) -> Verdict<(), H> {
        let member = self.member(index)?;
        let class = self.types.of_class(member.class_name);
        let holder = self.pop(class)?;
        self.check_protected(member, holder)
    }

    fn check_protected(&mut self, member: MemberRef, holder: Type) -> Verdict<(), H> {
        if self.types.passes_protected_check(member, holder)? {
            return Ok(());
        }
        let problem = match member.name.as_str() {
            "<init>" => "Bad access to protected <init> method".into(),
            _ => self.in_instruction("Bad access to protected data"),
        };
        Err(self.mismatch(&problem, holder, self.types.this))
    }

    pub(super) fn invoke(&mut self, kind: InvokeKind, index: u16, listing: &Listing) -> Verdict<(), H> {
        let (name, signature) = self.name_and_type(index)?;
        let (parameters, result) = descriptor::split(signature).ok_or_else(|| rejected("Illegal method signature"))?;
        self.parameters.clear();
        self.parameters.extend(parameters.map(|parameter| self.types.of_descriptor(parameter)));
        while let Some(parameter) = self.parameters.pop() {
            self.pop(parameter)?;
        }
        match kind {
            InvokeKind::Static | InvokeKind::Dynamic => {}
            InvokeKind::Virtual => self.pop_holder(index)?,
            InvokeKind::Interface => {
                let interface = self.types.of_class(self.member(index)?.class_name);
                self.pop(interface)?;
            }
            InvokeKind::Special if name == "<init>" => self.construct(self.member(index)?, listing)?,
            InvokeKind::Special => {
                self.check_special_target(self.member(index)?)?;
                self.pop(self.types.this)?;
            }
        }
        if result == "V" {
            return Ok(());
        }
        let result = self.types.of_descriptor(result);
        self.push(result)
    }

    fn is_this_or_super(&self, class: &str) -> bool {
        class == self.class.name || Some(class) == self.class.super_name
    }

    /// JVMS 4.9.2: the method must be this class's, a superclass's or a direct superinterface's.
    fn check_special_target(&mut self, method: MemberRef<'a>) -> Verdict<(), H> {
        let class = method.class_name.as_str();
        if self.is_this_or_super(class) {
            return Ok(());
        }
        if self.mode == Mode::Inference {
            return require(self.types.is_superclass(class)?, "Illegal use of nonvirtual function call");
        }
        if self.class.interfaces.contains(&class) {
            return Ok(());
        }
        let class = self.types.of_class(class);
        require(
            self.types.is_assignable(self.types.this, class)?,
            "Bad invokespecial instruction: current class isn't assignable to reference class.",
        )?;
        require(
            method.tag == MemberTag::Method,
            "Bad invokespecial instruction: interface method reference is in an indirect superinterface.",
        )
    }

    fn construct(&mut self, constructor: MemberRef<'a>, listing: &Listing) -> Verdict<(), H> {
        let receiver = self.pop_slot()?;
        let initialized = match receiver {
            Type::UninitializedThis => {
                require(self.is_this_or_super(constructor.class_name), "Bad <init> method call")?;
                self.frame.this_uninitialized = false;
                self.types.this
            }
            Type::Uninitialized(bci) => {
                let Some(&Instruction::New(class)) = listing.at(bci) else {
                    return Err(rejected("Expecting new instruction"));
                };
                require(constructor.class_name == self.class_name(class)?, "Call to wrong <init> method")?;
                let created = self.class_type(class)?;
                self.check_protected(constructor, created)?;
                created
            }
            _ if receiver.is_reference() => return Err(rejected("Bad operand type when invoking <init>")),
            _ => return Err(self.mismatch(BAD_OPERAND, receiver, Type::OBJECT)),
        };
        self.frame.initialize(receiver, initialized);
        Ok(())
    }

    /// Whether the instruction calls a constructor, which changes the types of local variables as it runs.
    pub(super) fn constructs(&self, instruction: &Instruction) -> bool {
        matches!(*instruction, Instruction::Invoke(InvokeKind::Special, index)
            if self.class.pool.name_and_type_of(index).is_some_and(|(name, _)| name == "<init>"))
    }
}
