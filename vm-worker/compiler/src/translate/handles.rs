//! The primitives under method handles. With a constant handle or member, each becomes an ordinary call.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::calls::{Call, Selection};
use super::{Flow, Translator, argument_kinds};
use crate::abi::ARRAY_BASE_OFFSET;
use crate::graph::{Place, Value};
use crate::vm::{Constant, Dispatch, MethodId, ObjectId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linker {
    Static,
    Special,
    Virtual,
    Interface,
}

impl Translator<'_> {
    fn read_object(&self, object: ObjectId, offset: i32) -> Option<ObjectId> {
        match self.vm.read(object, offset.into(), BasicType::Reference)? {
            Constant::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The method of a resolved `MemberName`, if it takes and gives the same kinds as the call.
    fn member_method(&self, member: ObjectId, call: Call) -> Option<MethodId> {
        let offset = self.vm.abi().fields.member_method.into();
        let Constant::Int(address @ 1..) = self.vm.read(member, offset, BasicType::Int)? else { return None };
        let info = self.vm.method(MethodId(address as u32)).info;
        let takes_arguments = argument_kinds(&info).eq(call.args.iter().map(|&arg| self.editor.graph.kind(arg)));
        let gives_result = info.signature.result.map(BasicType::kind) == call.result_kind();
        (takes_arguments && gives_result).then_some(MethodId(address as u32))
    }

    /// A handle's form may be replaced, but only by one that does the same.
    pub(super) fn invoke_basic(&mut self, call: Call) -> Flow<Option<Value>> {
        let fields = &self.vm.abi().fields;
        let constant_target = self.editor.graph.as_object(call.args[0]).and_then(|handle| {
            let form = self.read_object(handle, fields.handle_form)?;
            self.member_method(self.read_object(form, fields.form_entry)?, call)
        });
        if let Some(method) = constant_target
            && self.optimizes()
        {
            for &arg in call.args {
                self.note_narrowing(arg);
            }
            return self.call_target(Call { method, facts: &self.vm.method(method), ..call });
        }
        let form = self.load(Place::Field, BasicType::Reference, fields.handle_form, &call.args[..1]);
        let member = self.load(Place::Field, BasicType::Reference, fields.form_entry, &[form]);
        let method = self.load(Place::Field, BasicType::Int, fields.member_method, &[member]);
        self.call_address(method, call)
    }

    pub(super) fn link_to(&mut self, linker: Linker, whole: Call) -> Flow<Option<Value>> {
        let (&member, args) = whole.args.split_last().ok_or_else(super::unverifiable)?;
        let call = Call { args, ..whole };
        if linker != Linker::Static {
            self.check_not_null(args[0])?;
        }
        if let Some(method) = self.editor.graph.as_object(member).and_then(|member| self.member_method(member, call)) {
            return self.call_member(linker, method, args);
        }
        let abi = self.vm.abi();
        let method = self.load(Place::Field, BasicType::Int, abi.fields.member_method, &[member]);
        match linker {
            Linker::Static | Linker::Special => self.call_address(method, call),
            Linker::Interface => self.call_directly(whole),
            Linker::Virtual => {
                let offset = self.load(Place::Native, BasicType::Int, abi.method_dispatch_offset, &[method]);
                let has_no_entry = self.editor.is_zero(offset);
                let through_table = |this: &mut Self| {
                    let class = this.editor.class_of(args[0]);
                    let entry = this.editor.binary(BinaryOp::Add, class, offset);
                    let selected = this.load(Place::Native, BasicType::Int, 0, &[entry]);
                    this.call_address(selected, call)
                };
                self.either(has_no_entry, 0.0, |this| this.call_directly(whole), through_table)
            }
        }
    }

    /// The handle's type vouches for the classes of the arguments, which lambda forms have erased.
    fn call_member(&mut self, linker: Linker, method: MethodId, args: &[Value]) -> Flow<Option<Value>> {
        let facts = self.vm.method(method);
        let receivers = usize::from(!facts.info.flags.is_static());
        for (index, &arg) in args.iter().enumerate() {
            if self.editor.graph.kind(arg) == Kind::Reference {
                let parameter = index.checked_sub(receivers);
                let class = parameter.map_or(Some(facts.holder), |index| self.vm.declared_class(method, Some(index)));
                self.assume_class(arg, class);
            }
        }
        let dispatch = if matches!(linker, Linker::Static | Linker::Special) {
            Dispatch::Direct
        } else {
            self.vm.dispatch(method)
        };
        self.call_with_dispatch(
            Call { method, facts: &facts, args },
            Selection { dispatch, named: facts.holder, check: None },
        )
    }

    /// `MethodHandleImpl.profileBoolean`: each `guardWithTest` counts its own outcomes, false first.
    pub(super) fn profile_boolean(&mut self, call: Call) -> Flow<Option<Value>> {
        let counters = match self.editor.graph.as_object(call.args[1]) {
            Some(counters) if self.optimizes() => counters,
            _ => return self.inline_or_call(call),
        };
        let count =
            |index: i64| match self.vm.read(counters, i64::from(ARRAY_BASE_OFFSET) + 4 * index, BasicType::Int)? {
                Constant::Int(count) => Some(count as u32),
                _ => None,
            };
        let Some(counts) = count(1).zip(count(0)) else { return self.inline_or_call(call) };
        let claim = self.editor.claim(call.args[0]);
        match self.split_by_counts(claim, counts.into())? {
            [Some(holds), Some(fails)] => self.join(&[(holds, Some(call.args[0])), (fails, Some(call.args[0]))]),
            [holds, _] => Ok(Some(self.editor.boolean(holds.is_some()))),
        }
    }
}
