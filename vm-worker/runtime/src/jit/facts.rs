//! Answers the compiler's questions, for one compilation.
//!
//! The compiler thread is safe while it works, so it delays no collection. It runs only inside an answer that touches the heap.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::{FxHashMap, FxHashSet};
use vm_classfile::bytecode::Instruction;
use vm_classfile::{BasicType, Bci, Hints, Kind, bytecode, descriptor};
use vm_compiler::abi::{Abi, RuntimeCall};
use vm_compiler::foreign::Signature;
use vm_compiler::output::{Dependency, Reason};
use vm_compiler::profile::Profile;
use vm_compiler::vm::{
    CallFacts, ClassId, ClassInfo, Constancy, Constant, Dispatch, FieldFacts, Level, MethodFacts, MethodId, ObjectId,
    Vm,
};
use vm_heap::{Object, Scan};

use super::product::Constants;
use super::{abi, calls, dependencies, hierarchy};
use crate::code::Assumption;
use crate::code::word::Word;
use crate::library::{class, field};
use crate::link::constants::Loaded;
use crate::link::{call, constants, handles, pool, select};
use crate::memory::bits::load_bits;
use crate::metadata::Behaviour;
use crate::metadata::owner::OwnerRef;
use crate::native::downcall;
use crate::tier::directives::Settings;
use crate::tier::eligibility;
use crate::{
    Class, ClassRef, Field, Loader, Meta, MethodRef, Root, Thread, events, flags, library, size_of_type, tier,
};

pub(crate) struct Facts<'a> {
    thread: &'a Thread,
    settings: &'a Settings,
    /// By id, each with the slot that the code loads it from, if it does.
    objects: RefCell<Vec<(Root, Option<Root>)>>,
    /// One for each owner that the compiler has asked about. The code goes when any of them is unloaded.
    mortal_classes: RefCell<FxHashMap<OwnerRef, ClassRef>>,
    inline_caches: RefCell<Vec<Word>>,
    /// Those that the code may hold.
    methods: RefCell<FxHashSet<MethodRef>>,
}

fn weakly(object: Option<Object>) -> Root {
    let root = Root::conditional();
    root.set(object);
    root
}

fn class_id(class: ClassRef) -> ClassId {
    ClassId(class.address())
}

pub(crate) fn method_id(method: MethodRef) -> MethodId {
    MethodId(method.address())
}

fn instruction(method: &MethodRef, bci: u32) -> Option<Instruction<'_>> {
    Some(bytecode::decode(&method.code()?.bytes, bci as Bci).ok()?.0)
}

fn constancy(field: &Field) -> Constancy {
    let holder = field.holder;
    // `System.setOut` and its kin assign final fields.
    let is_reassigned =
        field.is_static() && class::SYSTEM.is(&holder) && ["in", "out", "err"].contains(&field.name().as_str());
    let is_trusted = field.is_trusted_final() || (holder.loader.is_boot() && library::has_trusted_finals(&holder.name));
    if std::ptr::eq(field, &*field::CALL_SITE_TARGET) {
        Constancy::CallSiteTarget
    } else if field.info.hints.contains(Hints::STABLE) && flags::FOLD_STABLE_VALUES.get() {
        Constancy::Stable { dimensions: descriptor::dimensions(&field.info.descriptor) as u8 }
    } else if field.flags().is_final() && is_trusted && !is_reassigned {
        Constancy::Final
    } else {
        Constancy::Mutable
    }
}

impl<'a> Facts<'a> {
    pub fn new(thread: &'a Thread, method: MethodRef, settings: &'a Settings) -> Facts<'a> {
        Facts {
            thread,
            settings,
            objects: RefCell::default(),
            mortal_classes: RefCell::default(),
            inline_caches: RefCell::default(),
            methods: RefCell::new(FxHashSet::from_iter([method])),
        }
    }

    /// What the code must keep, and what it assumes. The thread is running.
    pub fn finish(self, dependencies: &[Dependency]) -> (Constants, Vec<Assumption>) {
        let assumption = |dependency: &Dependency| match *dependency {
            Dependency::UniqueTarget { bound, method, target } => Assumption::UniqueTarget {
                bound: self.class_at(bound),
                method: self.method_at(method),
                target: self.method_at(target),
            },
            Dependency::NothingWasRecorded => Assumption::NothingWasRecorded,
            Dependency::CallSiteTarget { site, target } => {
                let [site, target] = [site, target].map(|id| {
                    self.slot_of(id);
                    weakly(Some(self.object(id)))
                });
                Assumption::CallSiteTarget { site, target }
            }
        };
        let methods = Assumption::MayBeCompiled(self.methods.take().into_iter().collect());
        let assumptions = dependencies.iter().map(assumption).chain([methods]).collect();
        for class in self.mortal_classes.take().into_values() {
            self.slot_of(self.id_of(class.java_class(self.thread).object()));
        }
        let (held, slots): (Vec<Root>, Vec<Option<Root>>) = self.objects.take().into_iter().unzip();
        let (slots, inline_caches) = (slots.into_iter().flatten().collect(), self.inline_caches.take());
        (Constants { slots, inline_caches, _held: held }, assumptions)
    }

    fn class_at(&self, id: ClassId) -> ClassRef {
        // SAFETY: the compiler gets its ids from classes that are pinned, or that pinned ones keep.
        let class: ClassRef = unsafe { Meta::at(id.0) };
        if !class.owner.is_permanent() && self.mortal_classes.borrow_mut().insert(class.owner, class).is_none() {
            self.thread.pins.lock().owners.push(class.owner);
        }
        class
    }

    fn method_at(&self, id: MethodId) -> MethodRef {
        // SAFETY: as for classes.
        let method: MethodRef = unsafe { Meta::at(id.0) };
        self.class_at(class_id(method.holder));
        method
    }

    /// The thread is running.
    fn slot_of(&self, id: ObjectId) -> u32 {
        let (held, slot) = &mut self.objects.borrow_mut()[id.0 as usize];
        slot.get_or_insert_with(|| weakly(held.object())).address()
    }

    fn in_heap<R: Send>(&self, answer: impl Fn() -> R) -> R {
        self.thread.become_running();
        let result = self.thread.scope(answer);
        self.thread.become_safe();
        result
    }

    fn object(&self, id: ObjectId) -> Object {
        self.objects.borrow()[id.0 as usize].0.object().expect("the root holds the object")
    }

    fn id_of(&self, object: Object) -> ObjectId {
        let mut objects = self.objects.borrow_mut();
        let known = objects.iter().position(|(root, _)| root.object() == Some(object));
        ObjectId(known.unwrap_or_else(|| {
            objects.push((Root::of(object), None));
            objects.len() - 1
        }) as u32)
    }

    /// # Safety
    /// The bits are a value of this kind.
    unsafe fn constant(&self, kind: Kind, bits: u64) -> Constant {
        match kind {
            Kind::Int => Constant::Int(bits as i32),
            Kind::Long => Constant::Long(bits as i64),
            Kind::Float => Constant::Float(bits as u32),
            Kind::Double => Constant::Double(bits),
            // SAFETY: bits of the kind `Reference` are null or an object, which gets a root at once.
            Kind::Reference => match unsafe { Object::from_bits(bits as usize) } {
                Some(object) => Constant::Object(self.id_of(object)),
                None => Constant::Null,
            },
        }
    }

    fn constant_in_slot(&self, slot: u32) -> Constant {
        // SAFETY: a root slot holds a reference.
        unsafe { self.constant(Kind::Reference, *(slot as usize as *const u64)) }
    }

    fn loaded_type(&self, context: &Class, field_descriptor: &str) -> Option<ClassId> {
        context.loader.load(self.thread, descriptor::class_name(field_descriptor)?).ok()?.map(class_id)
    }

    fn field_facts(&self, field: &Field) -> FieldFacts {
        FieldFacts {
            holder: class_id(field.holder),
            name: field.name().clone(),
            offset: field.offset as i32,
            basic_type: field.basic_type(),
            declared_class: self.loaded_type(&field.holder, &field.info.descriptor),
            is_static: field.is_static(),
            is_volatile: field.flags().is_volatile(),
            is_final: field.flags().is_final(),
            constancy: constancy(field),
        }
    }
}

fn instance_fields(class: ClassRef) -> Vec<Meta<Field>> {
    class.ancestry().flat_map(|class| class.fields.to_vec()).filter(|field| !field.is_static()).collect()
}

impl Vm for Facts<'_> {
    fn abi(&self) -> &Abi {
        &abi::ABI
    }

    fn runtime_address(&self, call: RuntimeCall) -> u64 {
        calls::address_of(call) as u64
    }

    fn class(&self, class: ClassId) -> ClassInfo {
        let class = self.class_at(class);
        ClassInfo {
            name: class.name.clone(),
            superclass: class.superclass.map(class_id),
            is_interface: class.is_interface(),
            is_abstract: class.flags().is_abstract() && !class.is_array(),
            is_final: class.innermost_element().flags().is_final(),
            is_primitive: class.is_primitive(),
            is_initialized: class.is_initialized(),
            has_finalizer: class.has_finalizer,
            is_reference: class::REFERENCE.is_supertype_of(&class),
            instance_size: class.shape.instance_size,
            element: class.component.map(|component| (component.basic_type(), class_id(component))),
            check_offset: class.check_offset as i32,
            secondary: class.is_secondary(),
        }
    }

    fn method(&self, method: MethodId) -> MethodFacts {
        let method = self.method_at(method);
        let may_inline = !method.must_be_interpreted();
        if may_inline {
            self.methods.borrow_mut().insert(method);
        }
        MethodFacts {
            holder: class_id(method.holder),
            info: method.info.clone(),
            trusted: method.holder.loader.is_boot(),
            invocations: method.counters().invocations.load(Relaxed),
            counters: std::ptr::from_ref(method.counters()) as i64,
            forced_inlining: if may_inline { eligibility::forced_inlining(method, self.settings) } else { Some(false) },
            optimized_size: tier::control::code(method, false)
                .filter(|code| code.level == Level::Optimized)
                .map(|code| code.size as u32),
            is_dormant: !dependencies::has_recorded()
                && events::IS_DORMANT.listeners().any(|is_dormant| is_dormant(&method)),
            is_blackhole: eligibility::is_blackhole(method),
        }
    }

    fn is_subtype(&self, class: ClassId, supertype: ClassId) -> bool {
        self.class_at(class).is_subtype_of(&self.class_at(supertype))
    }

    fn boot_class(&self, name: &str) -> Option<ClassId> {
        self.in_heap(|| Loader::boot().load(self.thread, name).ok()?.map(class_id))
    }

    fn array_class(&self, component: ClassId) -> Option<ClassId> {
        self.in_heap(|| self.class_at(component).array_class(self.thread).ok().map(class_id))
    }

    fn primitive_array_class(&self, element: BasicType) -> ClassId {
        class_id(Class::primitive_array(element))
    }

    fn instance_fields(&self, class: ClassId) -> Vec<FieldFacts> {
        self.in_heap(|| instance_fields(self.class_at(class)).iter().map(|field| self.field_facts(field)).collect())
    }

    fn declared_class(&self, method: MethodId, parameter: Option<usize>) -> Option<ClassId> {
        let method = self.method_at(method);
        let text = match parameter {
            Some(index) => descriptor::parameters(method.descriptor()).nth(index)?,
            None => descriptor::result(method.descriptor()),
        };
        self.in_heap(|| self.loaded_type(&method.holder, text))
    }

    fn native_function(&self, method: MethodId) -> Option<u64> {
        Some(self.method_at(method).native_function.load(Relaxed) as u64).filter(|&address| address != 0)
    }

    fn foreign_signature(&self, entry_point: ObjectId) -> Option<Signature> {
        // SAFETY: this compilation's root keeps the entry point reachable.
        self.in_heap(|| Some(unsafe { &*downcall::signature_of(self.object(entry_point))? }.clone()))
    }

    fn linked_class(&self, method: MethodId, index: u16) -> Option<ClassId> {
        self.in_heap(|| self.method_at(method).version.resolve_class(self.thread, index).ok().map(class_id))
    }

    fn linked_constant(&self, method: MethodId, index: u16) -> Option<Constant> {
        self.in_heap(|| match constants::resolve(self.thread, &self.method_at(method).version, index).ok()? {
            // SAFETY: the bits are a primitive's.
            Loaded::Bits(bits, kind) => Some(unsafe { self.constant(kind, bits) }),
            Loaded::Slot(slot) => Some(self.constant_in_slot(slot)),
        })
    }

    fn linked_field(&self, method: MethodId, bci: u32) -> Option<FieldFacts> {
        let method = self.method_at(method);
        let (index, is_static, is_put) = match instruction(&method, bci)? {
            Instruction::GetField(index) => (index, false, false),
            Instruction::PutField(index) => (index, false, true),
            Instruction::GetStatic(index) => (index, true, false),
            Instruction::PutStatic(index) => (index, true, true),
            _ => return None,
        };
        self.in_heap(|| {
            Some(self.field_facts(&*pool::link_field(self.thread, &method, index, is_static, is_put).ok()?))
        })
    }

    fn linked_call(&self, method: MethodId, bci: u32) -> Option<CallFacts> {
        let caller = self.method_at(method);
        let Instruction::Invoke(kind, index) = instruction(&caller, bci)? else { return None };
        self.in_heap(|| {
            let call = call::link(self.thread, caller, bci as Bci, kind, index).ok()?;
            let appendix = call.appendix.and_then(|slot| match self.constant_in_slot(slot) {
                Constant::Object(id) => Some(id),
                _ => None,
            });
            Some(CallFacts {
                method: method_id(call.method),
                dispatch: call.dispatch,
                named_class: class_id(call.named_class),
                receiver_check: call.receiver_check.map(class_id),
                appendix,
                null_checks_first_argument: call.has_receiver,
            })
        })
    }

    fn dispatch(&self, method: MethodId) -> Dispatch {
        self.method_at(method).dispatch()
    }

    fn select(&self, receiver: ClassId, method: MethodId) -> Option<MethodId> {
        let selected = select::try_select(&self.class_at(receiver), self.method_at(method));
        selected
            .filter(|selected| selected.behaviour != Behaviour::Abstract)
            .map(|selected| method_id(selected.newest()))
    }

    fn unique_target(&self, bound: ClassId, method: MethodId) -> Option<MethodId> {
        self.in_heap(|| {
            let target = method_id(hierarchy::unique_target(self.class_at(bound), self.method_at(method))?);
            self.method_at(target);
            Some(target)
        })
    }

    fn mirror(&self, class: ClassId) -> ObjectId {
        self.in_heap(|| self.id_of(self.class_at(class).java_class(self.thread).object()))
    }

    fn mirrored_class(&self, mirror: ObjectId) -> Option<ClassId> {
        self.in_heap(|| Class::mirrored_by(self.object(mirror)).map(class_id))
    }

    fn class_of(&self, object: ObjectId) -> ClassId {
        self.in_heap(|| class_id(Class::of(self.object(object))))
    }

    fn field_at(&self, object: ObjectId, offset: i64) -> Option<FieldFacts> {
        self.in_heap(|| {
            let object = self.object(object);
            let statics = Class::mirrored_by(object).map(|class| class.fields.to_vec()).unwrap_or_default();
            let mut fields =
                statics.into_iter().filter(|field| field.is_static()).chain(instance_fields(Class::of(object)));
            fields.find(|field| i64::from(field.offset) == offset).map(|field| self.field_facts(&field))
        })
    }

    fn read(&self, object: ObjectId, offset: i64, basic_type: BasicType) -> Option<Constant> {
        self.in_heap(|| {
            let (object, offset) = (self.object(object), usize::try_from(offset).ok()?);
            let size = size_of_type(basic_type);
            let is_inside = offset + size <= object.size() && offset.is_multiple_of(size);
            let is_target =
                offset == field::CALL_SITE_TARGET.offset as usize && Class::of(object).is_subtype_of(&class::CALL_SITE);
            let lacks_references = basic_type == BasicType::Reference && object.shape().scan == Scan::PrimitiveArray;
            if !is_inside || lacks_references || (is_target && dependencies::is_unstable_call_site(object)) {
                return None;
            }
            if offset == field::MEMBER_METHOD.offset as usize && class::MEMBER_NAME.is(&Class::of(object)) {
                let method = handles::member_method(self.thread.handle(object));
                return Some(Constant::Int(method.map_or(0, |method| method.newest().address() as i32)));
            }
            // SAFETY: the location is inside the object, and the compiler asks with its type.
            Some(unsafe { self.constant(basic_type.kind(), load_bits(object, offset, basic_type)) })
        })
    }

    fn root_slot(&self, object: ObjectId) -> u32 {
        self.in_heap(|| self.slot_of(object))
    }

    fn new_inline_cache(&self) -> u32 {
        self.inline_caches.borrow_mut().push_mut(Word::new()).address()
    }

    fn profile(&self, method: MethodId) -> Option<Arc<Profile>> {
        let profile = self.method_at(method).read_tier_state(|state| state.profile.clone())?;
        self.in_heap(|| self.thread.pins.lock().profiles.push(profile.clone()));
        Some(profile)
    }

    fn profile_for_recording(&self, method: MethodId) -> Arc<Profile> {
        let method = self.method_at(method);
        method.tier_state().ensure_profile(&method)
    }

    fn exit_count(&self, method: MethodId, bci: u32, reason: Reason) -> u32 {
        self.method_at(method).read_tier_state(|state| state.exits.get(&(bci as Bci, reason)).copied()).unwrap_or(0)
    }

    fn throws_fast(&self, method: MethodId, bci: u32, call: RuntimeCall) -> bool {
        self.method_at(method).read_tier_state(|state| Some(state.throws_fast(bci as Bci, call))) == Some(true)
    }
}
