//! The static constraints on instructions (JVMS 4.9.1). They hold for unreachable code too.

use super::{Hierarchy, Mode, Verdict, Verifier, rejected, require};
use crate::bytecode::{Instruction, InvokeKind, op};
use crate::{Constant, Kind, MemberRef, MemberTag, descriptor};

const BAD_CONSTANT: &str = "Illegal type at constant pool entry";

impl<'a, H: Hierarchy> Verifier<'_, 'a, H> {
    pub(super) fn check_operands(&self, instruction: &Instruction) -> Verdict<(), H> {
        use Instruction::*;
        let bytes = &self.code.bytes[self.bci.into()..];
        let major = self.class.version.major;
        match *instruction {
            Jsr(_) | Ret(_) if self.mode == Mode::Checking => Err(rejected("Bad instruction")),
            Load(kind, local) | Store(kind, local) => self.check_local(kind, local),
            Increment { local, .. } | Ret(local) => self.check_local(Kind::Int, local),
            LoadConstant(index) => {
                let slots = if bytes[0] == op::LDC2_W { 2 } else { 1 };
                let is_too_new = major < 49 && self.class.pool.class_name(index).is_some();
                require(
                    self.class.pool.loadable_kind(index).map(Kind::slots) == Some(slots) && !is_too_new,
                    BAD_CONSTANT,
                )
            }
            Switch(switch) => {
                let is_padded = major >= 51 || bytes[1..4 - usize::from(self.bci) % 4].iter().all(|&byte| byte == 0);
                require(is_padded, "Nonzero padding byte in lookupswitch or tableswitch")?;
                require(switch.cases().is_sorted_by(|a, b| a.0 < b.0), "Bad lookupswitch instruction")
            }
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
                let field = self.member(index)?;
                require(field.tag == MemberTag::Field, BAD_CONSTANT)?;
                let is_static = matches!(instruction, GetStatic(_) | PutStatic(_));
                require(is_static || !field.class_name.starts_with('['), "Expecting reference to class")
            }
            Invoke(kind, index) => self.check_call(kind, index, bytes),
            New(index) => require(!self.class_name(index)?.starts_with('['), "Illegal new instruction"),
            NewReferenceArray(index) => {
                require(descriptor::dimensions(self.class_name(index)?) < 255, "Array with too many dimensions")
            }
            NewMultiArray { class, dimensions } => {
                let possible = 1..=descriptor::dimensions(self.class_name(class)?);
                require(possible.contains(&dimensions.into()), "Illegal dimension in multianewarray instruction")
            }
            CheckCast(index) | InstanceOf(index) => self.class_name(index).map(drop),
            _ => Ok(()),
        }
    }

    fn check_local(&self, kind: Kind, local: u16) -> Verdict<(), H> {
        require(usize::from(local) + kind.slots() <= self.code.max_locals.into(), "Illegal local variable number")
    }

    fn check_call(&self, kind: InvokeKind, index: u16, bytes: &[u8]) -> Verdict<(), H> {
        let fits = match (kind, self.class.pool.get(index)) {
            (InvokeKind::Dynamic, entry) => matches!(entry, Some(Constant::InvokeDynamic { .. })),
            (_, Some(Constant::Member { tag: MemberTag::Method, .. })) => kind != InvokeKind::Interface,
            (_, Some(Constant::Member { tag: MemberTag::InterfaceMethod, .. })) => {
                kind == InvokeKind::Interface || (kind != InvokeKind::Virtual && self.class.version.major >= 52)
            }
            _ => false,
        };
        require(fits, BAD_CONSTANT)?;
        let (name, signature) = self.name_and_type(index)?;
        let is_callable = !name.starts_with('<') || (kind == InvokeKind::Special && name == "<init>");
        require(is_callable, "Illegal call to internal method")?;
        match kind {
            InvokeKind::Dynamic => {
                require(bytes[3..5] == [0, 0], "Third and fourth operand bytes of invokedynamic must be zero")
            }
            InvokeKind::Interface => {
                let parameters = descriptor::parameters(signature).filter_map(descriptor::basic_type);
                let slots = 1 + parameters.map(|parameter| parameter.kind().slots()).sum::<usize>();
                require(slots == bytes[3].into(), "Inconsistent args count operand in invokeinterface")?;
                require(bytes[4] == 0, "Fourth operand byte of invokeinterface must be zero")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn class_name(&self, index: u16) -> Verdict<&'a str, H> {
        Ok(self.class.pool.class_name(index).ok_or_else(|| rejected(BAD_CONSTANT))?)
    }

    pub(super) fn member(&self, index: u16) -> Verdict<MemberRef<'a>, H> {
        self.class.pool.member(index).ok_or_else(|| rejected(BAD_CONSTANT))
    }

    pub(super) fn name_and_type(&self, index: u16) -> Verdict<(&'a str, &'a str), H> {
        let (name, descriptor) = self.class.pool.name_and_type_of(index).ok_or_else(|| rejected(BAD_CONSTANT))?;
        Ok((name, descriptor))
    }
}
