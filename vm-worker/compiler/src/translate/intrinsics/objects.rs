//! What `Object`, `Class`, `Thread` and `Reference` ask the VM.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{AccessFlags, BasicType, Hints, Kind};

use crate::abi::{HASH_OFFSET, RuntimeCall, UNLOGGED_BIT};
use crate::fold::Claim;
use crate::graph::{Access, Op, Order, Place, Relation, Type, Value};
use crate::output::Reason;
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator, has_hint};
use crate::vm::{ClassId, ClassInfo};

/// Values of a class's category.
pub const ARRAY: i32 = 1;
pub const PRIMITIVE: i32 = 2;
/// A larger object is cloned by the runtime.
const MAX_COPIED_FIELDS: usize = 16;

impl Translator<'_> {
    pub(super) fn answer(&mut self, claim: Claim) -> Flow<Option<Value>> {
        Ok(Some(self.editor.materialize(claim)))
    }

    pub(super) fn get_class(&mut self, call: Call) -> Flow<Option<Value>> {
        let class = self.editor.class_of(call.args[0]);
        Ok(Some(self.editor.mirror(class)))
    }

    pub(super) fn identity_hash(&mut self, object: Value) -> Flow<Option<Value>> {
        let word = self.load(Place::Field, BasicType::Int, HASH_OFFSET, &[object]);
        let hash = self.editor.binary_with(BinaryOp::And, word, (!UNLOGGED_BIT).into());
        let is_unset = self.editor.is_zero(hash);
        let assign = |this: &mut Self| {
            Ok(Some(this.retryable(Op::Runtime(RuntimeCall::IdentityHash), Some(Kind::Int), &[object])))
        };
        self.either(is_unset, 0.0, assign, |_| Ok(Some(hash)))
    }

    pub(super) fn identity_hash_or_zero(&mut self, object: Value) -> Flow<Option<Value>> {
        let is_null = self.editor.is_zero(object);
        self.either(is_null, 0.01, |this| Ok(Some(this.editor.int(0))), |this| this.identity_hash(object))
    }

    pub(super) fn clone_object(&mut self, call: Call) -> Flow<Option<Value>> {
        let original = call.args[0];
        let known = Type { non_null: true, ..self.editor.type_of(original) };
        let copy = match self.element_of(original) {
            Some((element, _)) => self.clone_array(original, element),
            None if let Some(class) = known.class.filter(|&class| self.clones_inline(class)) => {
                return self.clone_instance(original, class).map(Some);
            }
            None => self.retryable(Op::Runtime(RuntimeCall::Clone), Some(Kind::Reference), call.args),
        };
        self.emit(Op::Publish, None, &[copy]);
        Ok(Some(self.typed(copy, known)))
    }

    fn clones_inline(&self, class: ClassId) -> bool {
        let info = self.vm.class(class);
        self.may_speculate(Reason::Intrinsic)
            && !(info.is_abstract || info.is_interface || info.has_finalizer || info.is_reference)
            && self.vm.boot_class("java/lang/Cloneable").is_some_and(|cloneable| self.vm.is_subtype(class, cloneable))
            && self.vm.instance_fields(class).len() <= MAX_COPIED_FIELDS
    }

    /// Copies field by field, speculating that the original is of no subclass.
    fn clone_instance(&mut self, original: Value, class: ClassId) -> Flow<Value> {
        let is_exact = self.editor.has_class(original, class);
        self.guard(is_exact, Reason::Intrinsic)?;
        let copy = self.new_instance(class)?;
        for field in self.vm.instance_fields(class) {
            let access = Access { order: Order::Plain, ..self.field_access(&field) };
            let value = self.emit(Op::Load(access), Some(field.basic_type.kind()), &[original]);
            self.emit(Op::Store(access), None, &[copy, value]);
        }
        self.emit(Op::Publish, None, &[copy]);
        Ok(copy)
    }

    pub(super) fn thread_at(&mut self, offset: i32) -> Flow<Option<Value>> {
        let thread = self.load(Place::ThreadIdentity, BasicType::Reference, offset, &[]);
        let class = self.vm.boot_class("java/lang/Thread");
        Ok(Some(self.typed(thread, Type { class, exact: false, non_null: true })))
    }

    pub(super) fn scoped_value_cache(&mut self) -> Flow<Option<Value>> {
        let cache =
            self.load(Place::ThreadIdentity, BasicType::Reference, self.vm.abi().thread.scoped_value_cache, &[]);
        let class = self.vm.boot_class("[Ljava/lang/Object;");
        Ok(Some(self.typed(cache, Type { class, exact: false, non_null: false })))
    }

    pub(super) fn refers_to(&mut self, call: Call) -> Flow<Option<Value>> {
        let access = Access::plain(Place::Field, BasicType::Reference, self.vm.abi().fields.referent);
        let referent =
            self.emit(Op::Load(Access { order: Order::Opaque, ..access }), Some(Kind::Reference), &call.args[..1]);
        let is_same = self.editor.test(Relation::Equal, referent, call.args[1]);
        self.answer(is_same)
    }

    pub(super) fn mirrored_class(&mut self, mirror: Value) -> Value {
        self.editor.pure(Op::MirroredClass, Kind::Int, &[mirror])
    }

    /// The class that a constant mirror stands for.
    pub(super) fn known_class(&self, mirror: Value) -> Option<ClassId> {
        self.vm.mirrored_class(self.editor.graph.as_object(mirror)?)
    }

    pub(super) fn class_is_instance(&mut self, call: Call) -> Flow<Option<Value>> {
        let object = call.args[1];
        if let Some(class) = self.known_class(call.args[0]) {
            let claim = self.editor.is_instance(object, class, false);
            return self.answer(claim);
        }
        let is_null = self.editor.is_zero(object);
        self.either(
            is_null,
            0.1,
            |this| Ok(Some(this.editor.boolean(false))),
            |this| {
                let (class, wanted) = (this.editor.class_of(object), this.mirrored_class(call.args[0]));
                let claim = this.editor.is_subtype(class, wanted);
                this.answer(claim)
            },
        )
    }

    pub(super) fn class_cast(&mut self, call: Call) -> Flow<Option<Value>> {
        let class = match self.known_class(call.args[0]) {
            Some(class) if self.optimizes() => class,
            _ => return self.inline_or_call(call),
        };
        let (object, claim) = (call.args[1], self.editor.is_instance(call.args[1], class, true));
        // The site is usually a lambda form's, shared with casts that fail, so a failure must not end the speculation.
        self.guard(claim, Reason::Rare).map(|()| Some(object))
    }

    pub(super) fn class_is_assignable_from(&mut self, call: Call) -> Flow<Option<Value>> {
        let is_null = self.editor.is_zero(call.args[1]);
        self.either(
            is_null,
            0.0,
            |this| this.call_directly(call),
            |this| {
                let (supertype, class) = (this.mirrored_class(call.args[0]), this.mirrored_class(call.args[1]));
                let claim = this.editor.is_subtype(class, supertype);
                this.answer(claim)
            },
        )
    }

    fn class_metadata(&mut self, mirror: Value, basic_type: BasicType, offset: i32) -> Value {
        let class = self.mirrored_class(mirror);
        self.load(Place::Metadata, basic_type, offset, &[class])
    }

    pub(super) fn class_word(&mut self, call: Call, offset: i32) -> Flow<Option<Value>> {
        self.check_not_null(call.args[0])?;
        Ok(Some(self.class_metadata(call.args[0], BasicType::Int, offset)))
    }

    /// Answers from a constant mirror if it can, and with code otherwise.
    fn class_query(
        &mut self,
        mirror: Value,
        known: fn(ClassInfo) -> bool,
        ask: impl FnOnce(&mut Self, Value) -> Claim,
    ) -> Flow<Option<Value>> {
        if let Some(class) = self.known_class(mirror) {
            return Ok(Some(self.editor.boolean(known(self.vm.class(class)))));
        }
        let class = self.mirrored_class(mirror);
        let claim = ask(self, class);
        self.answer(claim)
    }

    pub(super) fn has_category(&mut self, class: Value, category: i32) -> Claim {
        let actual = self.load(Place::Metadata, BasicType::Byte, self.vm.abi().class.category, &[class]);
        let wanted = self.editor.int(category);
        self.editor.test(Relation::Equal, actual, wanted)
    }

    pub(super) fn class_is_array(&mut self, call: Call) -> Flow<Option<Value>> {
        self.class_query(call.args[0], |info| info.element.is_some(), |this, class| this.has_category(class, ARRAY))
    }

    pub(super) fn class_is_primitive(&mut self, call: Call) -> Flow<Option<Value>> {
        self.class_query(call.args[0], |info| info.is_primitive, |this, class| this.has_category(class, PRIMITIVE))
    }

    pub(super) fn class_is_interface(&mut self, call: Call) -> Flow<Option<Value>> {
        self.class_query(call.args[0], |info| info.is_interface, Self::is_interface)
    }

    fn is_interface(&mut self, class: Value) -> Claim {
        let flags = self.load(Place::Metadata, BasicType::Int, self.vm.abi().class.access_flags, &[class]);
        let bit = self.editor.binary_with(BinaryOp::And, flags, AccessFlags::INTERFACE.bits().into());
        self.editor.claim(bit)
    }

    pub(super) fn superclass(&mut self, call: Call) -> Flow<Option<Value>> {
        let (class, zero) = (self.mirrored_class(call.args[0]), self.editor.int(0));
        let stored = self.load(Place::Metadata, BasicType::Int, self.vm.abi().class.superclass, &[class]);
        let is_interface = self.is_interface(class);
        let superclass = self.editor.select(is_interface, zero, stored);
        let has_none = self.editor.is_zero(superclass);
        let null = |this: &mut Self| Ok(Some(this.editor.graph.zero(Kind::Reference)));
        self.either(has_none, 0.2, null, |this| Ok(Some(this.editor.mirror(superclass))))
    }

    /// Known if the caller-sensitive method is inlined into one that a walk of the stack would not skip.
    pub(super) fn caller_class(&mut self, call: Call) -> Flow<Option<Value>> {
        if let [.., caller, sensitive] = &self.activations[..]
            && has_hint(&sensitive.facts, Hints::CALLER_SENSITIVE)
            && !has_hint(&caller.facts, Hints::LAMBDA_FORM_COMPILED | Hints::HIDDEN)
            && let name = self.vm.class(caller.facts.holder).name
            && !name.starts_with("jdk/internal/reflect/")
            && name != "java/lang/reflect/Method"
        {
            let class = self.editor.class(caller.facts.holder);
            return Ok(Some(self.editor.mirror(class)));
        }
        self.call_directly(call)
    }

    pub(super) fn allocate_instance(&mut self, call: Call) -> Flow<Option<Value>> {
        let is_ordinary = |info: ClassInfo| {
            let is_special = info.is_abstract || info.is_interface || info.is_primitive || info.element.is_some();
            info.is_initialized && !is_special && info.name != "java/lang/Class"
        };
        match self.known_class(call.args[1]).filter(|&class| is_ordinary(self.vm.class(class))) {
            Some(class) => self.new_instance(class).map(Some),
            None => self.call_directly(call),
        }
    }
}
