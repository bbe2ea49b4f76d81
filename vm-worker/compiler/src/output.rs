//! What a compilation produces: machine code, and the tables that let the runtime walk and leave its frames.

use vm_classfile::{BasicType, Kind};

use crate::ids::{ClassId, MethodId, ObjectId};

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error("too large to compile: {0}")]
    Limit(String),
    #[error("cannot be compiled: {0}")]
    Unsupported(String),
    #[error("compiler bug: {0}")]
    Bug(String),
}

#[derive(Debug, Default)]
pub struct Compiled {
    /// Entered at its first byte, and placed at a multiple of 32 below 2 GiB.
    pub code: Vec<u8>,
    pub relocations: Vec<Relocation>,
    pub scopes: Vec<Scope>,
    /// One for every call that may collect, sorted by `return_offset`.
    pub sites: Vec<Site>,
    pub exits: Vec<Exit>,
    /// If the code has safepoints: the offset, from a frame's pointer, of a 64-bit word that starts as zero. Setting it
    /// to [`LEAVE`](crate::abi::LEAVE) asks that frame to take an exit: at level 4 when it is resumed, and below at its
    /// next back edge.
    pub leave_word: Option<i32>,
    pub dependencies: Vec<Dependency>,
    /// The bytecode of the methods that were inlined.
    pub inlined_bytes: usize,
    pub inlining_log: String,
    /// The passes, folds and intrinsics that changed its graph.
    pub optimizations: Vec<String>,
    /// The graph and the machine code, as text.
    pub listing: String,
}

/// The 32-bit word at `offset` becomes `target` minus the word's own address.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u32,
    pub target: i64,
}

/// A position in a method, and the call that it is inlined at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub method: MethodId,
    pub bci: u32,
    /// An index into [`Compiled::scopes`].
    pub caller: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub return_offset: u32,
    /// An index into [`Compiled::scopes`]. `None` for a call that deoptimizes: its frame is no longer a Java frame.
    pub scope: Option<u32>,
    /// The frame's live references, as offsets from its frame pointer.
    pub references: Box<[i32]>,
    /// Every monitor that its Java frames hold, oldest first. With
    /// [`Request::records_locals`](crate::vm::Request::records_locals), their locals and operands too.
    pub values: Box<[FrameValue]>,
}

#[derive(Clone, Copy, Debug)]
pub struct FrameValue {
    /// How many of the site's inlined frames are newer than its own.
    pub depth: u16,
    pub role: Role,
    pub kind: Kind,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Monitor,
    /// By slot. So is the next.
    Local(u16),
    Operand(u16),
}

#[derive(Clone, Copy, Debug)]
pub enum Location {
    /// At this offset from the frame pointer; an int or float is in the low half.
    Frame(i32),
    /// In the root slot at this address.
    Root(u32),
    Null,
    /// The allocation of this object was removed, and so was its locking.
    Removed(ClassId),
}

/// A way out of compiled code and into the interpreter.
#[derive(Clone, Debug)]
pub struct Exit {
    pub reason: Reason,
    pub resume: Resume,
    /// Outermost first. All but the last are waiting in the call at their `bci`, whose arguments are off the stack.
    pub frames: Vec<ExitFrame>,
    /// Objects whose allocation was removed.
    pub objects: Vec<VirtualObject>,
}

#[derive(Clone, Debug)]
pub struct ExitFrame {
    pub method: MethodId,
    pub bci: u32,
    /// One for each slot: a long or double is followed by a dead one.
    pub locals: Vec<ExitValue>,
    pub stack: Vec<ExitValue>,
    /// The object that a synchronized method holds.
    pub lock: Option<ExitValue>,
    /// A caller holds that lock too, and so this frame has not taken it: the runtime must.
    pub is_lock_elided: bool,
    /// The objects that `monitorenter` has locked, oldest first.
    pub monitors: Vec<ExitValue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitValue {
    Dead,
    /// At this index of the exit buffer; an int or float is in the low half.
    Buffered(u16, Kind),
    /// A primitive's bits, or null.
    Bits(u64),
    /// In the root slot at this address.
    Root(u32),
    /// An index into [`Exit::objects`].
    Virtual(u16),
}

#[derive(Clone, Debug)]
pub struct VirtualObject {
    pub class: ClassId,
    pub form: Form,
    /// By offset. The rest is zero.
    pub fields: Vec<(i32, BasicType, ExitValue)>,
    /// How many times the thread has locked it.
    pub locks: u32,
}

/// How a removed object is made after all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Instance,
    /// With its length.
    Array(u32),
    /// As by `valueOf`: the library's cache may have it. Its one field is the content.
    Box,
}

/// How the innermost frame goes on. If an exception is pending, it is thrown at the frame's `bci` instead, and the
/// values on that frame's operand stack must not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// Execute the instruction at `bci`.
    Before,
    /// The instruction at `bci` is done and its result is on the stack: execute the next one.
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// The instruction was not linked at compile time.
    Unlinked,
    /// The profile said that this is never reached.
    Unreached,
    NullCheck,
    RangeCheck,
    /// A cast or an array store failed.
    TypeCheck,
    DivisionByZero,
    /// The receiver or operand is not of a class in the profile.
    UnexpectedClass,
    /// A check that was hoisted out of a loop failed.
    LoopPredicate,
    /// A loop that has no poll would make too many iterations.
    LongLoop,
    /// An intrinsic met a case that it does not cover.
    Intrinsic,
    /// An exception arrived at a handler that was left out. If none is pending, this stands for `Invalidated`.
    Exception,
    /// The frame was asked to leave while it waited.
    Invalidated,
    /// Level 4 code is ready for this loop.
    Promote,
    /// A rare case that is always left to the interpreter, such as an allocation that throws inside a `try`. Compiling
    /// again would change nothing, so the code stays valid.
    Rare,
}

/// An assumption that the runtime checks when it installs the code, and watches from then on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dependency {
    UniqueTarget {
        bound: ClassId,
        method: MethodId,
        target: MethodId,
    },
    CallSiteTarget {
        site: ObjectId,
        target: ObjectId,
    },
    /// The flight recorder has never begun a recording.
    NothingWasRecorded,
}
