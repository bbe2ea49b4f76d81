//! What a node does. Each operation lists its arguments. A class or a method is an int that holds its address.

use vm_classfile::BasicType;
use vm_classfile::bytecode::BinaryOp;

use crate::abi::{Convention, RuntimeCall};
use crate::vm::{ClassId, Constant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(Constant),
    Parameter,
    /// An allocation that was removed. Only exits name it.
    Virtual,

    /// `left, right`. An integer divisor is not zero.
    Binary(BinaryOp),
    Math(Math),
    /// `value`, converted as Java does.
    Convert(BasicType),
    /// `value`: the same bits, as the node's kind.
    Reinterpret,
    /// `left, right`: −1, 0 or 1.
    Compare {
        unordered: i8,
    },
    /// `left, right`: 0 or 1.
    Test(Relation),
    /// `condition, if true, if false`.
    Select,
    /// `object`, which is not null.
    ClassOf,
    /// `array`, which is not null.
    ArrayLength,
    /// `class`.
    Mirror,
    /// `mirror`, which is not null.
    MirroredClass,
    /// `class, supertype`: 0 or 1.
    IsSubtype,
    /// `object`: 0 or 1.
    InstanceOf {
        class: ClassId,
        if_null: bool,
    },

    /// The place's arguments.
    Load(Access),
    /// The place's arguments, then `value`.
    Store(Access),
    /// `object, offset, expected, value`: what the place held.
    CompareExchange(BasicType),
    /// `object, offset, value`: what the place held.
    Exchange(BasicType),
    /// `object, offset, addend`: what the place held.
    FetchAdd,
    Fence(Barrier),
    /// `object`: earlier stores are visible before any later store that publishes it (JLS 17.5). It goes with the
    /// object if that is removed. An allocation does the same for its header and its zeros.
    Publish,
    /// `object, offset`: an address, for a leaf call that follows before any safepoint.
    Address,
    /// `address`: adds one to a 32-bit counter, and gives the sum.
    Count,
    /// `address of the cells, object, address of a word that is zero`.
    RecordType,
    /// `object`.
    KeepAlive,
    /// Any values. Each must be computed, and each object escapes.
    Blackhole,
    /// A long that is not zero once the runtime has asked this frame to leave.
    MustLeave,
    /// `(object)`: a constant object, as a value that can stay in a register.
    LoadRoot,
    /// One of the graph's [vector loops](super::vector::VectorLoop).
    Vector(u32),

    New(ClassId),
    /// `object, content`: the object, which `valueOf` of this class has returned for the content. It may be a cached one.
    Box(ClassId),
    /// `array class, length`.
    NewArray(BasicType),
    /// `object`.
    Lock,
    /// `object`.
    Unlock,
    Poll,
    StackCheck,
    /// `method, arguments...`.
    Call,
    Runtime(RuntimeCall),
    /// `address, arguments...`: a C function that only computes its result.
    Function,
    /// `condition`: takes the node's exit unless the condition is as expected.
    Guard(bool),
    /// `object`: does nothing. From here on the object is null or of this class, although no check has shown it: a
    /// method handle's type or the class hierarchy vouches for it. It is a [guard](super::Guard) of what relies on that.
    Assume(ClassId),
    /// Does nothing. It keeps the state before a loop, for checks that are moved out of the loop.
    LoopEntry,
    /// Does nothing. It keeps the state at the start of an iteration, for the poll of a strip-mined loop.
    LoopHeader,
    /// Does nothing. It keeps the state at the start of a less frequent path, for allocations that are moved there.
    SidePath,

    /// The successor's parameters.
    Jump,
    /// `condition`: the first successor if it is 1, and the second if it is 0.
    Branch,
    /// `index`, into one of the graph's tables. Outside the table it selects the first successor.
    Table(u32),
    /// `result`, if there is one.
    Return,
    /// Returns with an exception pending.
    Unwind,
    Exit,
}

/// The other comparisons swap the operands or the outcome. None holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    Less,
    /// For floats only.
    LessOrEqual,
    /// Less, without sign.
    Below,
}

/// Operands and result have one kind, but for a rotation's distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Negate,
    Abs,
    Min,
    Max,
    Sqrt,
    Floor,
    Ceil,
    Rint,
    Fma,
    CopySign,
    LeadingZeros,
    TrailingZeros,
    BitCount,
    ReverseBytes,
    RotateLeft,
    RotateRight,
    MultiplyHigh,
    UnsignedMultiplyHigh,
    /// The divisor is not zero. Nor is that of the next.
    UnsignedDivide,
    UnsignedRemainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub place: Place,
    pub basic_type: BasicType,
    pub offset: i32,
    pub order: Order,
}

impl Access {
    pub fn plain(place: Place, basic_type: BasicType, offset: i32) -> Access {
        Access { place, basic_type, offset, order: Order::Plain }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// `object`.
    Field,
    /// `object`. Only its constructor writes it.
    FinalField,
    /// `array, index`.
    Element,
    /// `object or null, long offset`. It may be any field or element.
    Unsafe,
    /// `array of primitives or null, long offset`. It is no field.
    Bytes,
    /// No arguments: a field of the current thread.
    Thread,
    /// No arguments: a field of the current thread that only a call changes, such as its `java.lang.Thread`.
    ThreadIdentity,
    /// `address`, an int or a long: the VM's own memory.
    Native,
    /// `address`: a part of a class or a method that never changes.
    Metadata,
}

impl Place {
    pub fn is_in_heap(self) -> bool {
        matches!(self, Place::Field | Place::FinalField | Place::Element | Place::Unsafe)
    }
}

/// `VarHandle`'s access modes. The passes move no access across any but a plain one, and only the lowering knows which
/// need an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Plain,
    /// It is made each time that it is asked for, and orders nothing else.
    Opaque,
    /// A load that no later access may pass.
    Acquire,
    /// A store that passes no earlier access.
    Release,
    /// It acquires or releases, and all volatile accesses have one order. Atomic updates are volatile too.
    Volatile,
}

/// What a fence keeps in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Barrier {
    /// Earlier loads before all later accesses.
    Acquire,
    /// All earlier accesses before later stores.
    Release,
    Full,
}

impl Op {
    /// Equal arguments give an equal result, and there is no effect. It may still [fault](super::Node::can_fault).
    pub fn is_pure(self) -> bool {
        use Op::*;
        match self {
            Binary(_) | Math(_) | Convert(_) | Reinterpret | Compare { .. } | Test(_) | Select => true,
            ClassOf | ArrayLength | Mirror | MirroredClass | IsSubtype | InstanceOf { .. } => true,
            Load(access) => access.place == Place::Metadata,
            _ => false,
        }
    }

    /// It may be dropped if nothing uses its result.
    pub fn is_removable(self) -> bool {
        match self {
            Op::Load(access) => access.order == Order::Plain,
            Op::Address | Op::New(_) | Op::Box(_) | Op::Function => true,
            _ => self.is_pure(),
        }
    }

    pub fn is_condition(self) -> bool {
        matches!(self, Op::Test(_) | Op::IsSubtype | Op::InstanceOf { .. })
    }

    /// It only informs the passes, which drop it.
    pub fn is_marker(self) -> bool {
        matches!(self, Op::Assume(_) | Op::LoopEntry | Op::LoopHeader | Op::SidePath)
    }

    /// Objects may move while it runs.
    pub fn is_safepoint(self) -> bool {
        use Op::*;
        matches!(self, New(_) | NewArray(_) | Lock | Unlock | Poll | StackCheck) || self.always_calls()
    }

    /// It is a safepoint on every run, not only on a slow path.
    pub fn always_calls(self) -> bool {
        match self {
            Op::Runtime(call) => matches!(call.convention(), Convention::Slow | Convention::Foreign),
            _ => self == Op::Call,
        }
    }

    /// After it, any field or element may hold something else: it writes, or makes other threads' writes visible.
    pub fn clobbers_heap(self) -> bool {
        use Op::*;
        match self {
            Load(access) => access.order != Order::Plain,
            Store(access) => access.order != Order::Plain || access.place == Place::Unsafe,
            CompareExchange(_) | Exchange(_) | FetchAdd | Fence(_) | Lock | Call => true,
            Runtime(RuntimeCall::InitializeClass | RuntimeCall::RegisterFinalizer) => true,
            Runtime(RuntimeCall::Downcall | RuntimeCall::CriticalDowncall) => true,
            // Programs that wait with these expect to see other threads' plain stores, as they do on HotSpot.
            Runtime(RuntimeCall::NanoTime | RuntimeCall::TimeMillis | RuntimeCall::SpinWait) => true,
            _ => false,
        }
    }

    /// After it, any element may hold something else.
    pub fn clobbers_elements(self) -> bool {
        use RuntimeCall::*;
        matches!(self, Op::Store(Access { place: Place::Bytes, .. }) | Op::Vector(_))
            || matches!(self, Op::Runtime(ArrayCopy | CopyBytes | FillBytes | Inflate | Encode))
            || matches!(self, Op::Runtime(Multiply | MontgomeryMultiply | Sha1 | Sha256 | Sha512))
            || matches!(self, Op::Runtime(EncodeBase64 | DecodeBase64 | EncryptAes | DecryptAes | Ghash))
            || matches!(self, Op::Runtime(EncryptAesChained | DecryptAesChained | AesCounterMode | ChaCha20))
            || matches!(self, Op::Runtime(SortInts | SortLongs | SortFloats | SortDoubles))
            || self.clobbers_heap()
    }
}
