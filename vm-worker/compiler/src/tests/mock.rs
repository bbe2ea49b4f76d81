//! A VM that has classes but no heap. Everything that can be linked is, and its only objects are mirrors and a string.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use vm_classfile::bytecode::{Instruction, InvokeKind, decode};
use vm_classfile::{BasicType, Bci, ConstantPool, descriptor};

use super::classes::Classes;
use crate::abi::{Abi, ClassOffsets, LibraryOffsets, RuntimeCall, ThreadOffsets};
use crate::output::Reason;
use crate::profile::Profile;
use crate::vm::*;

const STRING: ObjectId = ObjectId(1);
const ENTRIES: u32 = 1000;

/// What the program is imagined to have done.
pub trait History {
    /// The cells of a profile's site.
    fn cells(&self, vm: &Mock, method: MethodId, bci: Bci, instruction: Instruction) -> Vec<u32>;
    fn exit_count(&self, method: MethodId, bci: u32, reason: Reason) -> u32;
}

pub struct Mock {
    pub classes: Classes,
    history: Box<dyn History>,
    abi: Abi,
    profiles: RefCell<FxHashMap<MethodId, Arc<Profile>>>,
}

impl Mock {
    pub fn new(classes: Classes, history: impl History + 'static) -> Mock {
        let thread = ThreadOffsets {
            pending_exception: 8,
            stack_limit: 16,
            allocation_cursor: 24,
            allocation_limit: 32,
            lock_token: 40,
            java_thread: 48,
            carrier_thread: 200,
            scoped_value_cache: 208,
            critical_sections: 216,
            result: 56,
            exit_buffer: 64,
            sample_countdowns: None,
        };
        let class = ClassOffsets {
            mirror_slot: 0,
            component: 4,
            superclass: 48,
            array: 52,
            check_offset: 8,
            modifiers: 12,
            access_flags: 16,
            category: 20,
            initialized: 21,
            has_finalizer: 22,
        };
        let abi = Abi {
            compressed_references: true,
            has_write_barrier: true,
            cards: crate::abi::CardTable { covered: 1 << 34..1 << 35, shift: 9, address: 1 << 40, dirty: 1 },
            thread,
            class,
            method_entry: 0,
            method_dispatch_offset: 16,
            fields: LibraryOffsets {
                mirror_class: 12,
                handle_form: 24,
                form_entry: 32,
                member_method: 40,
                referent: 16,
            },
        };
        Mock { classes, history: Box::new(history), abi, profiles: RefCell::default() }
    }

    fn with_pool<T>(&self, method: MethodId, read: impl FnOnce(&ConstantPool) -> Option<T>) -> Option<T> {
        read(&self.classes.get(self.classes.holder(method)).file.as_ref()?.pool)
    }

    /// The class, name and descriptor of the member that an instruction names, and its kind if it is a call.
    fn member(&self, method: MethodId, bci: u32) -> Option<(ClassId, [String; 2], Option<InvokeKind>)> {
        use Instruction::*;
        let (index, kind) = match decode(&self.classes.method(method).code.as_ref()?.bytes, bci as Bci).ok()?.0 {
            Invoke(kind, index) => (index, Some(kind)),
            GetField(index) | PutField(index) | GetStatic(index) | PutStatic(index) => (index, None),
            _ => return None,
        };
        self.with_pool(method, |pool| {
            let member = pool.member(index)?;
            Some((
                self.classes.load(member.class_name)?,
                [member.name, member.descriptor].map(ToString::to_string),
                kind,
            ))
        })
    }
}

impl Vm for Mock {
    fn abi(&self) -> &Abi {
        &self.abi
    }

    fn runtime_address(&self, call: RuntimeCall) -> u64 {
        0x2000 + 16 * call as u64
    }

    fn class(&self, id: ClassId) -> ClassInfo {
        let class = self.classes.get(id);
        let flags = class.file.as_ref().map(|file| file.flags).unwrap_or_default();
        let is_primitive = class.name.len() == 1;
        ClassInfo {
            name: class.name.clone(),
            superclass: class.supertypes.first().copied(),
            is_interface: flags.is_interface(),
            is_abstract: flags.is_abstract(),
            is_final: class.element.map_or(is_primitive || flags.is_final(), |it| self.class(it.1).is_final),
            is_primitive,
            is_initialized: true,
            has_finalizer: false,
            is_reference: class.fields.first().is_some_and(|field| field.0.name == "referent"),
            instance_size: self.classes.instance_size(id),
            element: class.element,
            check_offset: 64,
            secondary: flags.is_interface(),
        }
    }

    fn method(&self, method: MethodId) -> MethodFacts {
        let (holder, info) = (self.classes.holder(method), self.classes.method(method));
        let trusted = !self.classes.own.contains_key(self.classes.get(holder).name.as_str());
        let is_blackhole = !trusted && info.name == "blackhole";
        MethodFacts {
            holder,
            info,
            trusted,
            counters: i64::from(method.0) + 8,
            invocations: ENTRIES,
            forced_inlining: None,
            optimized_size: None,
            is_dormant: false,
            is_blackhole,
        }
    }

    fn is_subtype(&self, class: ClassId, supertype: ClassId) -> bool {
        self.classes.is_subtype(class, supertype)
    }

    fn boot_class(&self, name: &str) -> Option<ClassId> {
        self.classes.load(name)
    }

    fn array_class(&self, component: ClassId) -> Option<ClassId> {
        let name = self.classes.get(component).name.clone();
        self.classes.load(&if name.len() == 1 || name.starts_with('[') {
            format!("[{name}")
        } else {
            format!("[L{name};")
        })
    }

    fn primitive_array_class(&self, element: BasicType) -> ClassId {
        let mut names = ["[Z", "[B", "[C", "[S", "[I", "[J", "[F", "[D"].into_iter();
        self.classes.load(names.find(|name| descriptor::basic_type(&name[1..]) == Some(element)).unwrap()).unwrap()
    }

    fn instance_fields(&self, class: ClassId) -> Vec<FieldFacts> {
        self.classes.get(class).fields.iter().map(|field| field.0.clone()).filter(|field| !field.is_static).collect()
    }

    fn declared_class(&self, method: MethodId, parameter: Option<usize>) -> Option<ClassId> {
        let info = self.classes.method(method);
        let (mut parameters, result) = descriptor::split(&info.descriptor)?;
        self.classes.described(parameter.map_or(Some(result), |index| parameters.nth(index))?)
    }

    fn native_function(&self, _: MethodId) -> Option<u64> {
        Some(1 << 40)
    }

    fn foreign_signature(&self, _: ObjectId) -> Option<crate::foreign::Signature> {
        None
    }

    fn linked_class(&self, method: MethodId, index: u16) -> Option<ClassId> {
        self.with_pool(method, |pool| self.classes.load(pool.class_name(index)?))
    }

    fn linked_constant(&self, method: MethodId, index: u16) -> Option<Constant> {
        use vm_classfile::Constant as Entry;
        self.with_pool(method, |pool| match *pool.get(index)? {
            Entry::Integer(number) => Some(Constant::Int(number)),
            Entry::Long(number) => Some(Constant::Long(number)),
            Entry::Float(number) => Some(Constant::Float(number.to_bits())),
            Entry::Double(number) => Some(Constant::Double(number.to_bits())),
            _ if pool.string(index).is_some() => Some(Constant::Object(STRING)),
            _ => Some(Constant::Object(self.mirror(self.linked_class(method, index)?))),
        })
    }

    fn linked_field(&self, method: MethodId, bci: u32) -> Option<FieldFacts> {
        let (class, [name, descriptor], _) = self.member(method, bci)?;
        let (facts, _) = self.classes.get(class).fields.iter().rev().find(|field| field.0.name == name)?.clone();
        Some(FieldFacts { declared_class: self.classes.described(&descriptor), ..facts })
    }

    fn linked_call(&self, caller: MethodId, bci: u32) -> Option<CallFacts> {
        let (named_class, [name, descriptor], kind) = self.member(caller, bci)?;
        let method = self.classes.find_method(named_class, &name, &descriptor)?;
        let is_dispatched = matches!(kind?, InvokeKind::Virtual | InvokeKind::Interface);
        Some(CallFacts {
            method,
            dispatch: if is_dispatched { self.dispatch(method) } else { Dispatch::Direct },
            named_class,
            receiver_check: (kind == Some(InvokeKind::Interface)).then_some(named_class),
            appendix: None,
            null_checks_first_argument: false,
        })
    }

    fn dispatch(&self, method: MethodId) -> Dispatch {
        let (flags, holder) = (self.classes.method(method).flags, self.class(self.classes.holder(method)));
        match () {
            () if flags.is_final() || flags.is_private() || holder.is_final => Dispatch::Direct,
            () if holder.is_interface => Dispatch::Interface { cache_offset: 128 },
            () => Dispatch::Virtual { offset: 256 },
        }
    }

    fn select(&self, receiver: ClassId, method: MethodId) -> Option<MethodId> {
        let info = self.classes.method(method);
        let selected = self.classes.find_method(receiver, &info.name, &info.descriptor);
        selected.filter(|&selected| !self.classes.method(selected).flags.is_abstract())
    }

    /// No class that a test declares overrides a method that has code.
    fn unique_target(&self, bound: ClassId, method: MethodId) -> Option<MethodId> {
        if self.classes.get(bound).name == "java/lang/Object" { None } else { self.select(bound, method) }
    }

    fn mirror(&self, class: ClassId) -> ObjectId {
        ObjectId(class.0)
    }

    fn mirrored_class(&self, mirror: ObjectId) -> Option<ClassId> {
        (mirror != STRING).then_some(ClassId(mirror.0))
    }

    fn class_of(&self, object: ObjectId) -> ClassId {
        self.classes.load(if object == STRING { "java/lang/String" } else { "java/lang/Class" }).unwrap()
    }

    fn field_at(&self, _: ObjectId, _: i64) -> Option<FieldFacts> {
        None
    }

    /// Every static final int holds its own offset.
    fn read(&self, object: ObjectId, offset: i64, basic_type: BasicType) -> Option<Constant> {
        (object != STRING && basic_type == BasicType::Int).then_some(Constant::Int(offset as i32))
    }

    fn root_slot(&self, object: ObjectId) -> u32 {
        8 * object.0
    }

    fn new_inline_cache(&self) -> u32 {
        4096
    }

    fn profile(&self, method: MethodId) -> Option<Arc<Profile>> {
        Some(self.profile_for_recording(method))
    }

    fn profile_for_recording(&self, method: MethodId) -> Arc<Profile> {
        let imagine = || {
            let info = self.classes.method(method);
            let code = info.code.as_ref().unwrap();
            let profile = Profile::new(code);
            profile.fill(ENTRIES, |bci| self.history.cells(self, method, bci, decode(&code.bytes, bci).unwrap().0));
            Arc::new(profile)
        };
        self.profiles.borrow_mut().entry(method).or_insert_with(imagine).clone()
    }

    fn exit_count(&self, method: MethodId, bci: u32, reason: Reason) -> u32 {
        self.history.exit_count(method, bci, reason)
    }

    fn throws_fast(&self, _: MethodId, _: u32, _: RuntimeCall) -> bool {
        false
    }
}
