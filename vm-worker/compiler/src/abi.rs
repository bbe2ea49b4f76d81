//! What compiled code may assume about memory and calls.
//!
//! Every compiled method is a System V function `(method, receiver?, arguments...) -> result` with frame pointers.
//! `method` is the callee's own [`MethodId`](crate::vm::MethodId) as an `i32`, which lets one adapter serve every
//! interpreted or native callee. The pinned register holds the thread. References in registers, in frames and in root
//! tables are plain 64-bit addresses; only heap fields and elements are compressed.
//!
//! Nothing unwinds. A method that throws sets the thread's pending exception and returns, and its caller tests that
//! word. No reference stays in a register across a call that may collect.
//!
//! A frame may come back from such a call on another stack and with another thread, as part of a continuation. So no
//! stack address stays in it, and no address that was read from the thread.
//!
//! An OSR entry is `(method, locals: *const u64) -> i64`, returning the result's bits. It has one slot for each local,
//! a long or double in the first of its two, and after them the object that a synchronized method has locked. It reads
//! them before its first safepoint, and does not lock on entry.

/// Offset of the 32-bit lock word: zero when free, and the thread's `lock_token` when held once. Further entries are
/// counted in [`LOCK_ENTRIES`]. With [`LOCK_INFLATED`] added, it is instead the address of a word of that form. Anything
/// else takes the runtime call. Every change is a compare-and-swap.
pub const LOCK_OFFSET: i32 = 0;
pub const LOCK_ENTRIES: u32 = 0x7f << 3;
pub const LOCK_INFLATED: u32 = 1 << 2;
/// Offset of the 32-bit word with the identity hash, which is zero until it is first asked for.
pub const HASH_OFFSET: i32 = 4;
/// That word's sign belongs to the collector.
pub const UNLOGGED_BIT: i32 = i32::MIN;
/// Offset of the 32-bit class address.
pub const CLASS_OFFSET: i32 = 8;
pub const ARRAY_LENGTH_OFFSET: i32 = 12;
pub const ARRAY_BASE_OFFSET: i32 = 16;
pub const OBJECT_ALIGNMENT: u32 = 8;
/// Larger objects are allocated by the runtime.
pub const MAX_INLINE_ALLOCATION: u32 = 4096;
/// A compressed reference is the address shifted right by this.
pub const COMPRESSION_SHIFT: u32 = 3;
/// How many 64-bit values the thread's exit buffer holds.
pub const EXIT_BUFFER_SLOTS: usize = 4096;
/// What asks a frame to leave, in its [leave word](crate::output::Compiled::leave_word). No object has this address.
pub const LEAVE: u64 = 1;
/// An inline cache is a 64-bit word: one of these two, or a receiver's class below the method that it selects.
pub const INLINE_CACHE_EMPTY: i64 = 0;
pub const INLINE_CACHE_MEGAMORPHIC: i64 = 1;
/// Code is placed at a multiple of this, which is the size of a cache line.
pub const CODE_ALIGNMENT: u32 = 64;
pub const CHACHA20_BATCH_BYTES: usize = 512;

/// The addresses and offsets of one running VM.
#[derive(Clone, Debug)]
pub struct Abi {
    pub compressed_references: bool,
    /// After storing a reference into an object that has [`UNLOGGED_BIT`], call [`RuntimeCall::WriteBarrier`]. An object
    /// allocated since the last safepoint needs no test.
    pub has_write_barrier: bool,
    /// With the barrier, storing a reference into an array also marks the element's card, if it has one.
    pub cards: CardTable,
    pub thread: ThreadOffsets,
    pub class: ClassOffsets,
    /// In a method: the 64-bit address to call. It changes as the method is compiled and invalidated.
    pub method_entry: i32,
    /// In a method: its 32-bit offset in the receiver's class, when it is dispatched virtually.
    pub method_dispatch_offset: i32,
    pub fields: LibraryOffsets,
}

/// A byte for each stretch of the addresses at which large arrays lie.
#[derive(Clone, Debug)]
pub struct CardTable {
    pub covered: std::ops::Range<usize>,
    /// A stretch has two to this power bytes.
    pub shift: u32,
    pub address: usize,
    pub dirty: u8,
}

#[derive(Clone, Debug)]
pub struct ThreadOffsets {
    /// A reference, or zero. A handler loads it and stores zero.
    pub pending_exception: i32,
    /// Prologues and loops call the runtime when the stack pointer is below this. A safepoint request sets all
    /// its bits.
    pub stack_limit: i32,
    /// The bump allocator's next free byte. Its memory is zeroed already.
    pub allocation_cursor: i32,
    pub allocation_limit: i32,
    /// 32 bits.
    pub lock_token: i32,
    /// What `Thread.currentThread` returns.
    pub java_thread: i32,
    /// That of the platform thread, which differs while a virtual thread is mounted.
    pub carrier_thread: i32,
    /// An array, or null.
    pub scoped_value_cache: i32,
    /// 32 bits, unsigned: how often `Continuation.pin` is in force.
    pub critical_sections: i32,
    /// 64 bits, where a [`Convention::Slow`] call leaves its result.
    pub result: i32,
    /// The address of the exit buffer.
    pub exit_buffer: i32,
    /// If allocations are sampled: two 32-bit counters, for instances and for arrays. Level 4 code takes one off for
    /// each allocation, and leaves that to the runtime if the result is negative.
    pub sample_countdowns: Option<i32>,
}

#[derive(Clone, Debug)]
pub struct ClassOffsets {
    /// The 32-bit address of the root slot that holds the `java.lang.Class`.
    pub mirror_slot: i32,
    /// The 32-bit address of an array's component class, or zero.
    pub component: i32,
    /// The 32-bit address of the superclass, which is `Object` for an interface, or zero.
    pub superclass: i32,
    /// The 32-bit address of the class of its arrays, or zero until that is made.
    pub array: i32,
    /// 32 bits: this class's [`ClassInfo::check_offset`](crate::vm::ClassInfo::check_offset).
    pub check_offset: i32,
    /// 32 bits: what `Class.getModifiers` returns.
    pub modifiers: i32,
    /// 32 bits: what `Reflection.getClassAccessFlags` returns.
    pub access_flags: i32,
    /// 8 bits: 0 for an instance class, 1 for an array, 2 for a primitive type.
    pub category: i32,
    /// 8 bits: not zero once the class is initialized.
    pub initialized: i32,
    /// 8 bits: not zero if instances must be registered for finalization.
    pub has_finalizer: i32,
}

/// Fields of library classes that the VM gives a meaning.
#[derive(Clone, Debug)]
pub struct LibraryOffsets {
    /// In a `java.lang.Class`: the 32-bit class address.
    pub mirror_class: i32,
    /// `MethodHandle.form`, a reference.
    pub handle_form: i32,
    /// `LambdaForm.vmentry`, a reference to a `MemberName`.
    pub form_entry: i32,
    /// In a resolved `MemberName`: the 32-bit method address.
    pub member_method: i32,
    /// `Reference.referent`. The collector clears it, so a load never moves or merges across a safepoint.
    pub referent: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// `preserve_all`, with the result in the thread. It may collect and walk the stack, so it needs a
    /// [`Site`](crate::output::Site). The stub supplies the thread.
    Slow,
    /// `preserve_all`, with no result and no safepoint.
    SlowLeaf,
    /// System V, with no safepoint.
    Leaf,
    /// System V. It may collect and walk the stack, so it needs a [`Site`](crate::output::Site).
    Foreign,
}

/// Runtime entry points. Classes, methods and indices are `i32` arguments, and objects `i64`. One marked "throws" may
/// set the pending exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuntimeCall {
    /// `()`, in a loop.
    Poll,
    /// `()`, in a prologue, before the method's lock is taken: a poll or a stack overflow. Throws.
    StackCheck,
    /// `(class) -> object`. Throws.
    NewInstance,
    /// `(array class, length) -> array`. Throws, for a negative length too.
    NewArray,
    /// `(array class, dimensions) -> array`, with the lengths in the exit buffer. Throws.
    NewMultiArray,
    /// `(class)`. Throws.
    InitializeClass,
    /// `(object)`, for an object whose class has a finalizer, on return from `Object.<init>`. Throws.
    RegisterFinalizer,
    /// `(object)`.
    MonitorEnter,
    /// `(object)`. Throws.
    MonitorExit,
    /// `()`. Throws, as do the next four.
    ThrowNullPointer,
    /// `()`.
    ThrowDivisionByZero,
    /// `(index, length)`.
    ThrowIndexOutOfBounds,
    /// `(object's class, wanted class)`.
    ThrowClassCast,
    /// `(value's class)`.
    ThrowArrayStore,
    /// `(receiver's class, interface method) -> method`, after a miss in the class's interface cache. Throws.
    SelectInterfaceMethod,
    /// `(object) -> hash`.
    IdentityHash,
    /// `(object) -> object`. Throws.
    Clone,
    /// `()`, when the invocation counter reaches a multiple of the request's interval.
    InvocationEvent,
    /// `(bci of the loop header) -> bool`, likewise. If true, leave by an exit for
    /// [`Reason::Promote`](crate::output::Reason::Promote) at that header.
    BackEdgeEvent,
    /// `(exit index) -> result's bits`, with the exit's values in the exit buffer. The interpreter finishes the
    /// method, unlocking included; the compiled code then only returns. Its site has no references.
    Deoptimize,
    /// Calls a C function, with the arguments that [`crate::foreign`] describes, while the thread is safe. Throws.
    Downcall,
    /// Likewise, while the thread stays running.
    CriticalDowncall,
    /// `(object)`.
    WriteBarrier,
    /// `(class, supertype) -> i32`.
    IsSubtype,
    /// `(source, position, destination, position, length) -> i32`: `System.arraycopy`, barrier included. Zero means
    /// that the native method must be called, to throw.
    ArrayCopy,
    /// `(address, address, byte count: i64) -> i64`: the index of the first byte that differs, or -1.
    Mismatch,
    /// `(destination address, source address, byte count: i64)`: `memmove`.
    CopyBytes,
    /// `(address, value, byte count: i64)`: `memset`.
    FillBytes,
    /// `(byte count: i64) -> i64`: `malloc`.
    AllocateNative,
    /// `(address)`: `free`.
    FreeNative,
    /// `(address, count) -> i32`: how many bytes come before the first negative one.
    CountPositives,
    /// `(address, count, initial hash) -> i32`: the hash of `Arrays.hashCode`. So are the next four.
    HashBytes,
    HashUnsignedBytes,
    HashChars,
    HashShorts,
    HashInts,
    /// `(address of bytes, address of chars, count)`.
    Inflate,
    /// `(address of chars, address of bytes, count, highest) -> i32`: how many it copied before one above `highest`.
    Encode,
    /// `(address, count, wanted) -> i32`: its first index, or -1. So is the next.
    FindByte,
    FindChar,
    /// `(address of a text, address of a pattern, count, count) -> i32`: its first index, or -1. So are the next two.
    FindBytes,
    FindChars,
    FindBytesInChars,
    /// `(address, count, checksum) -> i32`, as the library's class of that name keeps its checksum. So are the next two.
    Crc32,
    Crc32c,
    Adler32,
    /// `(address of the state, address of a block)`. So are the next two.
    Sha1,
    Sha256,
    Sha512,
    /// `(address of the round keys, address of blocks, address for the result, count of the keys' ints, byte count)`.
    /// So is the next.
    EncryptAes,
    DecryptAes,
    /// Likewise in the mode CBC, with the address of the last encrypted block before the counts. So is the next.
    EncryptAesChained,
    DecryptAesChained,
    /// Likewise with the addresses of the counter and of its encryption, and last how many bytes of that are used up,
    /// `-> i32`: the same afterwards.
    AesCounterMode,
    /// `(address of the state, address for a key stream)`, of [`CHACHA20_BATCH_BYTES`].
    ChaCha20,
    /// `(address, count)`. So are the next three.
    SortInts,
    SortLongs,
    SortFloats,
    SortDoubles,
    /// `(address of the state, address of the subkey, address of blocks, count of blocks)`.
    Ghash,
    /// `(address of bytes, address of text, count of bytes, is URL)`, for whole groups of three bytes.
    EncodeBase64,
    /// `(address of text, address of bytes, count, room, is URL) -> i32`: how many bytes the valid groups at the start
    /// of the text have given.
    DecodeBase64,
    /// `(address, address, product's address, count, count)`, for the ints of `BigInteger` magnitudes.
    Multiply,
    /// `(address, address, modulus's address, result's address, count, negated inverse: i64)`, likewise.
    MontgomeryMultiply,
    /// `(bits: i64, mask: i64) -> i64`: `Long.compress`, and then `Long.expand`.
    CompressBits,
    ExpandBits,
    /// `()`: tells the processor that the thread is spinning.
    SpinWait,
    /// `() -> i64`.
    NanoTime,
    /// `() -> i64`.
    TimeMillis,
    /// `(f32, f32) -> f32`.
    FloatRemainder,
    /// `(f64, f64) -> f64`.
    DoubleRemainder,
    /// `() -> i64`: the flight recorder's clock.
    RecorderTicks,
    /// `(thread object)`: what `Thread.currentThread` returns from now on.
    SetCurrentThread,
}

impl RuntimeCall {
    pub fn convention(self) -> Convention {
        match self {
            Self::WriteBarrier => Convention::SlowLeaf,
            Self::Downcall => Convention::Foreign,
            Self::CriticalDowncall
            | Self::IsSubtype
            | Self::ArrayCopy
            | Self::Mismatch
            | Self::CopyBytes
            | Self::FillBytes
            | Self::AllocateNative
            | Self::FreeNative
            | Self::CountPositives
            | Self::HashBytes
            | Self::HashUnsignedBytes
            | Self::HashChars
            | Self::HashShorts
            | Self::HashInts
            | Self::Inflate
            | Self::Encode
            | Self::FindByte
            | Self::FindChar
            | Self::FindBytes
            | Self::FindChars
            | Self::FindBytesInChars
            | Self::Crc32
            | Self::Crc32c
            | Self::Sha1
            | Self::Sha256
            | Self::Sha512
            | Self::EncryptAes
            | Self::DecryptAes
            | Self::EncryptAesChained
            | Self::DecryptAesChained
            | Self::AesCounterMode
            | Self::ChaCha20
            | Self::SortInts
            | Self::SortLongs
            | Self::SortFloats
            | Self::SortDoubles
            | Self::Ghash
            | Self::Adler32
            | Self::EncodeBase64
            | Self::DecodeBase64
            | Self::Multiply
            | Self::MontgomeryMultiply
            | Self::CompressBits
            | Self::ExpandBits
            | Self::SpinWait
            | Self::NanoTime
            | Self::TimeMillis
            | Self::RecorderTicks
            | Self::SetCurrentThread
            | Self::FloatRemainder
            | Self::DoubleRemainder => Convention::Leaf,
            _ => Convention::Slow,
        }
    }
}

impl Abi {
    /// The logarithm of a field's or an element's size.
    pub(crate) fn size_shift(&self, basic_type: vm_classfile::BasicType) -> u32 {
        use vm_classfile::BasicType::*;
        match basic_type {
            Boolean | Byte => 0,
            Char | Short => 1,
            Int | Float => 2,
            Reference if self.compressed_references => 2,
            Long | Double | Reference => 3,
        }
    }
}
