//! The static constraints on instructions (JVMS 4.9.1). They hold for unreachable code too.

use super::{Fault, Hierarchy, Mode, Verdict, Verifier, rejected, rejected_because, require};
use crate::bytecode::{Instruction, InvokeKind, op};
use crate::{Constant, Kind, MemberRef, MemberTag, descriptor};

impl<'a, H: Hierarchy> Verifier<'_, 'a, H> {
    pub(super) fn check_operands(&self, instruction: &Instruction) -> Verdict<(), H> {
        use Instruction::*;
        let bytes = &self.code.bytes[self.bci.into()..];
        let major = self.class.version.major;
        match *instruction {
            Jsr(_) | Ret(_) if self.mode == Mode::Checking => Err(rejected("Bad instruction")),
            Load(kind, local) | Store(kind, local) => self.check_local(kind, local, matches!(instruction, Load(..))),
            Increment { local, .. } | Ret(local) => self.check_local(Kind::Int, local, true),
            LoadConstant(index) => {
                let slots = if bytes[0] == op::LDC2_W { 2 } else { 1 };
                let is_too_new = major < 49 && self.class.pool.class_name(index).is_some();
                self.require_constant(
                    self.class.pool.loadable_kind(index).map(Kind::slots) == Some(slots) && !is_too_new,
                    index,
                )
            }
            Switch(switch) => {
                let is_padded = major >= 51 || bytes[1..4 - usize::from(self.bci) % 4].iter().all(|&byte| byte == 0);
                require(is_padded, "Nonzero padding byte in lookupswitch or tableswitch")?;
                require(switch.cases().is_sorted_by(|a, b| a.0 < b.0), "Bad lookupswitch instruction")
            }
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
                let field = self.member(index)?;
                self.require_constant(field.tag == MemberTag::Field, index)?;
                let is_static = matches!(instruction, GetStatic(_) | PutStatic(_));
                require(is_static || !field.class_name.starts_with('['), "Expecting reference to class")
            }
            Invoke(kind, index) => self.check_call(kind, index, bytes),
            New(index) => require(!self.class_name(index)?.starts_with('['), "Illegal new instruction"),
            NewReferenceArray(index) => {
                let problem = self.worded(
                    "Illegal anewarray instruction, array has more than 255 dimensions",
                    "Array with too many dimensions",
                );
                require(descriptor::dimensions(self.class_name(index)?) < 255, problem)
            }
            NewMultiArray { class, dimensions } => {
                let possible = 1..=descriptor::dimensions(self.class_name(class)?);
                require(possible.contains(&dimensions.into()), "Illegal dimension in multianewarray instruction")
            }
            CheckCast(index) | InstanceOf(index) => self.class_name(index).map(drop),
            _ => Ok(()),
        }
    }

    fn check_local(&self, kind: Kind, local: u16, is_load: bool) -> Verdict<(), H> {
        if usize::from(local) + kind.slots() <= self.code.max_locals.into() {
            return Ok(());
        }
        let in_checking = if is_load && kind.slots() == 2 {
            "get long/double overflows locals"
        } else {
            "Local variable table overflow"
        };
        let problem = self.worded(in_checking, "Illegal local variable number");
        Err(rejected_because(problem, format!("Local index {local} is invalid")))
    }

    fn require_constant(&self, fits: bool, index: u16) -> Verdict<(), H> {
        if fits { Ok(()) } else { Err(self.bad_constant(index)) }
    }

    #[cold]
    fn bad_constant(&self, index: u16) -> Box<Fault<H::Error>> {
        let is_inside = (1..self.class.pool.len()).contains(&index.into());
        let problem = if is_inside { "Illegal type at constant pool entry" } else { "Illegal constant pool index" };
        let in_checking = format!("{problem} {index} in class {}", self.class.name.replace('/', "."));
        let in_inference = if is_inside { "Illegal type in constant pool" } else { problem };
        rejected_because(self.worded(&in_checking, in_inference), format!("Constant pool index {index} is invalid"))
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
        self.require_constant(fits, index)?;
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
        Ok(self.class.pool.class_name(index).ok_or_else(|| self.bad_constant(index))?)
    }

    pub(super) fn member(&self, index: u16) -> Verdict<MemberRef<'a>, H> {
        self.class.pool.member(index).ok_or_else(|| self.bad_constant(index))
    }

    pub(super) fn name_and_type(&self, index: u16) -> Verdict<(&'a str, &'a str), H> {
        let (name, descriptor) = self.class.pool.name_and_type_of(index).ok_or_else(|| self.bad_constant(index))?;
        Ok((name, descriptor))
    }
}
