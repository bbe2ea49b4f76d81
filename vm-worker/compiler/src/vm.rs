//! The questions that the compiler asks the VM. No answer loads a class, runs Java code or throws.

use std::sync::Arc;

use vm_classfile::{BasicType, Kind, MethodInfo, Name};

use crate::abi::{Abi, RuntimeCall};
use crate::foreign::Signature;
pub use crate::ids::{ClassId, MethodId, ObjectId};
pub use crate::level::Level;
use crate::output::Reason;
use crate::profile::Profile;
use crate::switches::Switches;

/// Floats are kept as their bits, so that constants can be compared and hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    Null,
    Object(ObjectId),
}

#[derive(Clone, Debug)]
pub struct ClassInfo {
    /// In internal form: `java/lang/String`, `[I`.
    pub name: Name,
    pub superclass: Option<ClassId>,
    pub is_interface: bool,
    pub is_abstract: bool,
    /// It can have no proper subtype.
    pub is_final: bool,
    pub is_primitive: bool,
    pub is_initialized: bool,
    pub has_finalizer: bool,
    /// `java.lang.ref.Reference` or a subclass, which must not be scalar replaced.
    pub is_reference: bool,
    /// In bytes, header and padding included.
    pub instance_size: u32,
    /// For an array: how its elements are stored, and their class.
    pub element: Option<(BasicType, ClassId)>,
    /// A class is a subtype of this one if its 32-bit word at this offset is this class. If the word is anything else,
    /// it is not, unless this class is `secondary` and the word is not zero: then [`RuntimeCall::IsSubtype`] decides.
    pub check_offset: i32,
    pub secondary: bool,
}

#[derive(Clone, Debug)]
pub struct MethodFacts {
    pub holder: ClassId,
    /// Its code has no subroutines. A method handle intrinsic (`invokeBasic`, `linkToStatic` and their kin) is a native
    /// method of `MethodHandle` with the call's erased signature.
    pub info: Arc<MethodInfo>,
    /// The holder belongs to the boot loader, so its name and its hints can be believed.
    pub trusted: bool,
    pub invocations: u32,
    /// The address of two 32-bit counters: invocations, then back edges.
    pub counters: i64,
    /// What a compile command or WhiteBox demands: always inline it, or never.
    pub forced_inlining: Option<bool>,
    /// The size of its level 4 code, if it has any.
    pub optimized_size: Option<u32>,
    /// An event's method, which does nothing and answers false while
    /// [`Dependency::NothingWasRecorded`](crate::output::Dependency::NothingWasRecorded) holds.
    pub is_dormant: bool,
    /// An empty static method that a `blackhole` command names.
    pub is_blackhole: bool,
}

#[derive(Clone, Debug)]
pub struct FieldFacts {
    pub holder: ClassId,
    pub name: Name,
    /// In the instance or, for a static field, in the holder's mirror.
    pub offset: i32,
    pub basic_type: BasicType,
    /// The declared class of a reference field, if it is loaded.
    pub declared_class: Option<ClassId>,
    pub is_static: bool,
    pub is_volatile: bool,
    pub is_final: bool,
    pub constancy: Constancy,
}

/// When a load from a constant object may be folded. A static field's holder must be initialized as well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constancy {
    Mutable,
    /// Always: a static final, or a final that reflection cannot change.
    Final,
    /// When it is not the default value; likewise the elements, to this many array dimensions.
    Stable {
        dimensions: u8,
    },
    /// `CallSite.target`: under a [`Dependency::CallSiteTarget`](crate::output::Dependency::CallSiteTarget).
    CallSiteTarget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    /// Call the method itself, after a null check if it has a receiver.
    Direct,
    /// Call the method whose 32-bit address is at this offset in the receiver's class.
    Virtual { offset: i32 },
    /// The 64-bit word at this offset in the receiver's class is a cache: if its low half is the interface method, its
    /// high half is the method to call. Otherwise ask [`RuntimeCall::SelectInterfaceMethod`].
    Interface { cache_offset: i32 },
}

/// A linked `invoke` instruction of any kind.
#[derive(Clone, Debug)]
pub struct CallFacts {
    /// Its signature says what the call takes from the stack and leaves there.
    pub method: MethodId,
    pub dispatch: Dispatch,
    /// The class that the instruction names: a bound on the receiver.
    pub named_class: ClassId,
    /// The verifier does not vouch for the receiver: unless it is a subtype of this, the interpreter must throw.
    pub receiver_check: Option<ClassId>,
    /// A last argument to push, for `invokedynamic` and signature-polymorphic calls. For the latter, `method` is static
    /// and takes the receiver, which must still be checked for null.
    pub appendix: Option<ObjectId>,
    pub null_checks_first_argument: bool,
}

/// A `None` from a question on an instruction means that it is not linked: the code leaves to the interpreter there.
pub trait Vm {
    fn abi(&self) -> &Abi;
    /// Below 2 GiB, unless the call has the System V [convention](crate::abi::Convention).
    fn runtime_address(&self, call: RuntimeCall) -> u64;

    fn class(&self, class: ClassId) -> ClassInfo;
    fn method(&self, method: MethodId) -> MethodFacts;
    fn is_subtype(&self, class: ClassId, supertype: ClassId) -> bool;
    /// A class of the boot loader, if it is loaded.
    fn boot_class(&self, name: &str) -> Option<ClassId>;
    fn array_class(&self, component: ClassId) -> Option<ClassId>;
    fn primitive_array_class(&self, element: BasicType) -> ClassId;
    /// Inherited ones included.
    fn instance_fields(&self, class: ClassId) -> Vec<FieldFacts>;
    /// The loaded class that a method's descriptor gives for a parameter, or for its result if `None`.
    fn declared_class(&self, method: MethodId, parameter: Option<usize>) -> Option<ClassId>;

    /// The JNI function of a native method, once it is bound.
    fn native_function(&self, method: MethodId) -> Option<u64>;

    /// That of a `NativeEntryPoint`. `None` for any other object.
    fn foreign_signature(&self, entry_point: ObjectId) -> Option<Signature>;

    /// The class at an index of the method's constant pool.
    fn linked_class(&self, method: MethodId, index: u16) -> Option<ClassId>;
    fn linked_constant(&self, method: MethodId, index: u16) -> Option<Constant>;
    fn linked_field(&self, method: MethodId, bci: u32) -> Option<FieldFacts>;
    fn linked_call(&self, method: MethodId, bci: u32) -> Option<CallFacts>;

    /// How a virtual or interface call of this method finds its target, for `linkToVirtual` and `linkToInterface`.
    fn dispatch(&self, method: MethodId) -> Dispatch;
    /// The method that a receiver of exactly this class selects, unless the call would throw.
    fn select(&self, receiver: ClassId, method: MethodId) -> Option<MethodId>;
    /// The one method that every loaded subtype of `bound` selects. Relying on it takes a dependency. If `bound` is an
    /// interface, the receiver must still be checked to be a subtype of the answer's holder and of `bound`.
    fn unique_target(&self, bound: ClassId, method: MethodId) -> Option<MethodId>;

    fn mirror(&self, class: ClassId) -> ObjectId;
    /// The class that a `java.lang.Class` stands for.
    fn mirrored_class(&self, mirror: ObjectId) -> Option<ClassId>;
    fn class_of(&self, object: ObjectId) -> ClassId;
    /// The field at an offset of an object, static ones of a mirror included: for folding `Unsafe` accesses.
    fn field_at(&self, object: ObjectId, offset: i64) -> Option<FieldFacts>;
    /// What a field, an element or an array's length holds now. `None` if the offset is outside the object.
    fn read(&self, object: ObjectId, offset: i64, basic_type: BasicType) -> Option<Constant>;
    /// The address, below 2 GiB, of a root slot that holds the object for as long as this code lives.
    fn root_slot(&self, object: ObjectId) -> u32;
    /// The address, below 2 GiB, of an empty inline cache that lives with this code. Class unloading empties it again.
    fn new_inline_cache(&self) -> u32;

    /// What level 3 code has recorded, if the method ever had any.
    fn profile(&self, method: MethodId) -> Option<Arc<Profile>>;
    /// The profile that the level 3 code being compiled records into.
    fn profile_for_recording(&self, method: MethodId) -> Arc<Profile>;
    /// How often code has left to the interpreter at this instruction for this reason.
    fn exit_count(&self, method: MethodId, bci: u32, reason: Reason) -> u32;
    /// Whether the check that makes this call fails so often that its exception may lack its message and stack trace.
    fn throws_fast(&self, method: MethodId, bci: u32, call: RuntimeCall) -> bool;
}

/// Where an OSR compilation starts: a loop header, with an empty operand stack.
#[derive(Clone, Debug)]
pub struct OsrEntry {
    pub bci: u32,
    pub locals: Vec<Option<Kind>>,
    /// The locals with the objects that `monitorenter` has locked, oldest first.
    pub monitors: Vec<u16>,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: MethodId,
    pub level: Level,
    pub osr: Option<OsrEntry>,
    /// Powers of two: how often levels 2 and 3 report their counters.
    pub invocation_interval: u32,
    pub back_edge_interval: u32,
    /// Whether level 4 may inline and speculate; off for a method that keeps being invalidated.
    pub inline: bool,
    pub speculate: bool,
    pub switches: Switches,
    /// Every [`Site`](crate::output::Site) lists its frames' live locals and operands, beside their monitors.
    pub records_locals: bool,
    /// For a debugger. Arguments and named variables stay live, a frame of any level leaves as soon as it is resumed,
    /// and every exception is left to the interpreter.
    pub is_debugged: bool,
    /// Makes inlining decisions at random, from this seed.
    pub stress_seed: Option<u64>,
    /// Fill [`Compiled::inlining_log`](crate::output::Compiled::inlining_log).
    pub log_inlining: bool,
    /// Fill [`Compiled::optimizations`](crate::output::Compiled::optimizations).
    pub log_optimizations: bool,
    /// Fill [`Compiled::listing`](crate::output::Compiled::listing).
    pub list: bool,
}
