//! Every intrinsic but `Unsafe`'s accesses: its id, which is HotSpot's where that has one, its method, and its expansion.

use vm_classfile::BasicType::{Byte, Char, Double, Float, Int, Long};
use vm_classfile::MethodInfo;
use vm_classfile::bytecode::BinaryOp::{Add, Mul};

use super::Expansion;
use crate::abi::RuntimeCall;
use crate::graph::{Barrier, Math, Op};
use crate::translate::handles::Linker;

/// In place of a descriptor: the method takes the one of each call (JVMS 2.9.3).
const SIGNATURE_POLYMORPHIC: &str = "";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// It has exits, so the library's own code stands in for it below level 4, and once one was taken.
    Speculation,
    /// Later libraries have written it in Java.
    Native,
    Rounding,
    Fma,
    BitGathering,
    Ciphers,
    WideVectors,
}

pub struct Row {
    pub id: &'static str,
    pub class: &'static str,
    pub name: &'static str,
    pub descriptor: &'static str,
    /// The first and the last release that are known to have the method. Only the check of the library reads them.
    pub since: Option<u16>,
    pub until: Option<u16>,
    pub needs: &'static [Need],
    pub(super) expansion: Expansion,
}

impl Row {
    pub fn is_in_release(&self, release: u16) -> bool {
        self.since.is_none_or(|first| first <= release) && self.until.is_none_or(|last| release <= last)
    }

    pub fn matches(&self, method: &MethodInfo) -> bool {
        method.name == self.name && (method.descriptor == self.descriptor || self.descriptor == SIGNATURE_POLYMORPHIC)
    }
}

macro_rules! intrinsics {
    (@option) => { None };
    (@option $release:literal) => { Some($release) };
    ($($class:literal {$(
        $id:ident: $name:literal $descriptor:tt $(since $since:literal)? $(until $until:literal)? $(if $need:ident)* =>
            $expansion:expr,
    )*})*) => {
        pub static ROWS: &[Row] = &[$($(Row {
            id: stringify!($id),
            class: $class,
            name: $name,
            descriptor: $descriptor,
            since: intrinsics!(@option $($since)?),
            until: intrinsics!(@option $($until)?),
            needs: &[$(Need::$need),*],
            expansion: $expansion,
        },)*)*];
    };
}

intrinsics! {
    "java/lang/Object" {
        _Object_init: "<init>" "()V" => |this, call| this.register_finalizer(call.args[0]).map(|()| None),
        _getClass: "getClass" "()Ljava/lang/Class;" => |this, call| this.get_class(call),
        _hashCode: "hashCode" "()I" => |this, call| this.identity_hash(call.args[0]),
        _clone: "clone" "()Ljava/lang/Object;" => |this, call| this.clone_object(call),
    }
    "java/lang/System" {
        _identityHashCode: "identityHashCode" "(Ljava/lang/Object;)I" =>
            |this, call| this.identity_hash_or_zero(call.args[0]),
        _arraycopy: "arraycopy" "(Ljava/lang/Object;ILjava/lang/Object;II)V" => |this, call| this.array_copy(call),
        _currentTimeMillis: "currentTimeMillis" "()J" => |this, _| this.read_clock(RuntimeCall::TimeMillis),
        _nanoTime: "nanoTime" "()J" => |this, _| this.read_clock(RuntimeCall::NanoTime),
    }
    "jdk/jfr/internal/JVM" {
        _counterTime: "counterTime" "()J" => |this, _| this.read_clock(RuntimeCall::RecorderTicks),
    }
    "java/lang/Thread" {
        _onSpinWait: "onSpinWait" "()V" => |this, _| this.effect(Op::Runtime(RuntimeCall::SpinWait), &[]),
        _currentThread: "currentThread" "()Ljava/lang/Thread;" =>
            |this, _| this.thread_at(this.vm.abi().thread.java_thread),
        _currentCarrierThread: "currentCarrierThread" "()Ljava/lang/Thread;" since 21 =>
            |this, _| this.thread_at(this.vm.abi().thread.carrier_thread),
        _scopedValueCache: "scopedValueCache" "()[Ljava/lang/Object;" since 21 => |this, _| this.scoped_value_cache(),
        _setCurrentThread: "setCurrentThread" "(Ljava/lang/Thread;)V" since 21 =>
            |this, call| this.set_current_thread(call),
        _setScopedValueCache: "setScopedValueCache" "([Ljava/lang/Object;)V" since 21 =>
            |this, call| this.set_scoped_value_cache(call),
    }
    "jdk/internal/vm/Continuation" {
        _Continuation_pin: "pin" "()V" since 21 => |this, call| this.count_critical_sections(call, 1),
        _Continuation_unpin: "unpin" "()V" since 21 => |this, call| this.count_critical_sections(call, -1),
    }
    // Their natives do nothing, and each switch of a virtual thread calls several.
    "java/lang/VirtualThread" {
        _notifyJvmtiVThreadMount: "notifyJvmtiMount" "(Z)V" since 21 => |_, _| Ok(None),
        _notifyJvmtiVThreadUnmount: "notifyJvmtiUnmount" "(Z)V" since 21 => |_, _| Ok(None),
        _notifyJvmtiVThreadHideFrames: "notifyJvmtiHideFrames" "(Z)V" since 21 until 21 => |_, _| Ok(None),
        _notifyJvmtiVThreadDisableSuspend: "notifyJvmtiDisableSuspend" "(Z)V" since 25 => |_, _| Ok(None),
    }
    "java/lang/Class" {
        _isInstance: "isInstance" "(Ljava/lang/Object;)Z" => |this, call| this.class_is_instance(call),
        _Class_cast: "cast" "(Ljava/lang/Object;)Ljava/lang/Object;" => |this, call| this.class_cast(call),
        _isAssignableFrom: "isAssignableFrom" "(Ljava/lang/Class;)Z" =>
            |this, call| this.class_is_assignable_from(call),
        _isInterface: "isInterface" "()Z" => |this, call| this.class_is_interface(call),
        _isArray: "isArray" "()Z" if Native => |this, call| this.class_is_array(call),
        _isPrimitive: "isPrimitive" "()Z" if Native => |this, call| this.class_is_primitive(call),
        _getSuperclass: "getSuperclass" "()Ljava/lang/Class;" => |this, call| this.superclass(call),
        _getModifiers: "getModifiers" "()I" if Native =>
            |this, call| this.class_word(call, this.vm.abi().class.modifiers),
    }
    "jdk/internal/reflect/Reflection" {
        _getClassAccessFlags: "getClassAccessFlags" "(Ljava/lang/Class;)I" =>
            |this, call| this.class_word(call, this.vm.abi().class.access_flags),
        _getCallerClass: "getCallerClass" "()Ljava/lang/Class;" => |this, call| this.caller_class(call),
    }
    "java/lang/reflect/Array" {
        _newArray: "newArray" "(Ljava/lang/Class;I)Ljava/lang/Object;" =>
            |this, call| this.new_array_reflectively(call),
        _getLength: "getLength" "(Ljava/lang/Object;)I" if Speculation =>
            |this, call| this.array_length_reflectively(call),
    }
    "java/lang/ref/Reference" {
        _Reference_refersTo0: "refersTo0" "(Ljava/lang/Object;)Z" => |this, call| this.refers_to(call),
        _reachabilityFence: "reachabilityFence" "(Ljava/lang/Object;)V" =>
            |this, call| this.effect(Op::KeepAlive, call.args),
    }
    "java/lang/ref/PhantomReference" {
        _PhantomReference_refersTo0: "refersTo0" "(Ljava/lang/Object;)Z" => |this, call| this.refers_to(call),
    }
    "java/lang/Boolean" {
        _Boolean_valueOf: "valueOf" "(Z)Ljava/lang/Boolean;" => |this, call| this.box_value(call),
    }
    "java/lang/Byte" {
        _Byte_valueOf: "valueOf" "(B)Ljava/lang/Byte;" => |this, call| this.box_value(call),
    }
    "java/lang/Character" {
        _Character_valueOf: "valueOf" "(C)Ljava/lang/Character;" => |this, call| this.box_value(call),
    }
    "java/lang/Short" {
        _Short_valueOf: "valueOf" "(S)Ljava/lang/Short;" => |this, call| this.box_value(call),
    }
    "java/lang/Integer" {
        _Integer_valueOf: "valueOf" "(I)Ljava/lang/Integer;" => |this, call| this.box_value(call),
        _numberOfLeadingZeros_i: "numberOfLeadingZeros" "(I)I" =>
            |this, call| this.count_bits(Math::LeadingZeros, call),
        _numberOfTrailingZeros_i: "numberOfTrailingZeros" "(I)I" =>
            |this, call| this.count_bits(Math::TrailingZeros, call),
        _bitCount_i: "bitCount" "(I)I" => |this, call| this.count_bits(Math::BitCount, call),
        _reverseBytes_i: "reverseBytes" "(I)I" => |this, call| this.compute(Op::Math(Math::ReverseBytes), call),
        _divideUnsigned_i: "divideUnsigned" "(II)I" if Speculation =>
            |this, call| this.divide_unsigned(Math::UnsignedDivide, call),
        _remainderUnsigned_i: "remainderUnsigned" "(II)I" if Speculation =>
            |this, call| this.divide_unsigned(Math::UnsignedRemainder, call),
        _compress_i: "compress" "(II)I" since 21 if BitGathering =>
            |this, call| this.gather_bits(RuntimeCall::CompressBits, call),
        _expand_i: "expand" "(II)I" since 21 if BitGathering =>
            |this, call| this.gather_bits(RuntimeCall::ExpandBits, call),
        _rotateLeft_i: "rotateLeft" "(II)I" => |this, call| this.compute(Op::Math(Math::RotateLeft), call),
        _rotateRight_i: "rotateRight" "(II)I" => |this, call| this.compute(Op::Math(Math::RotateRight), call),
    }
    "java/lang/Long" {
        _Long_valueOf: "valueOf" "(J)Ljava/lang/Long;" => |this, call| this.box_value(call),
        _numberOfLeadingZeros_l: "numberOfLeadingZeros" "(J)I" =>
            |this, call| this.count_bits(Math::LeadingZeros, call),
        _numberOfTrailingZeros_l: "numberOfTrailingZeros" "(J)I" =>
            |this, call| this.count_bits(Math::TrailingZeros, call),
        _bitCount_l: "bitCount" "(J)I" => |this, call| this.count_bits(Math::BitCount, call),
        _reverseBytes_l: "reverseBytes" "(J)J" => |this, call| this.compute(Op::Math(Math::ReverseBytes), call),
        _divideUnsigned_l: "divideUnsigned" "(JJ)J" if Speculation =>
            |this, call| this.divide_unsigned(Math::UnsignedDivide, call),
        _remainderUnsigned_l: "remainderUnsigned" "(JJ)J" if Speculation =>
            |this, call| this.divide_unsigned(Math::UnsignedRemainder, call),
        _compress_l: "compress" "(JJ)J" since 21 if BitGathering =>
            |this, call| this.gather_bits(RuntimeCall::CompressBits, call),
        _expand_l: "expand" "(JJ)J" since 21 if BitGathering =>
            |this, call| this.gather_bits(RuntimeCall::ExpandBits, call),
        _rotateLeft_l: "rotateLeft" "(JI)J" => |this, call| this.compute(Op::Math(Math::RotateLeft), call),
        _rotateRight_l: "rotateRight" "(JI)J" => |this, call| this.compute(Op::Math(Math::RotateRight), call),
    }
    "java/lang/Float" {
        _Float_valueOf: "valueOf" "(F)Ljava/lang/Float;" => |this, call| this.box_value(call),
        _floatToRawIntBits: "floatToRawIntBits" "(F)I" => |this, call| this.compute(Op::Reinterpret, call),
        _intBitsToFloat: "intBitsToFloat" "(I)F" => |this, call| this.compute(Op::Reinterpret, call),
    }
    "java/lang/Double" {
        _Double_valueOf: "valueOf" "(D)Ljava/lang/Double;" => |this, call| this.box_value(call),
        _doubleToRawLongBits: "doubleToRawLongBits" "(D)J" => |this, call| this.compute(Op::Reinterpret, call),
        _longBitsToDouble: "longBitsToDouble" "(J)D" => |this, call| this.compute(Op::Reinterpret, call),
    }
    "java/lang/Math" {
        _iabs: "abs" "(I)I" => |this, call| this.compute(Op::Math(Math::Abs), call),
        _labs: "abs" "(J)J" => |this, call| this.compute(Op::Math(Math::Abs), call),
        _fabs: "abs" "(F)F" => |this, call| this.compute(Op::Math(Math::Abs), call),
        _dabs: "abs" "(D)D" => |this, call| this.compute(Op::Math(Math::Abs), call),
        _min: "min" "(II)I" => |this, call| this.compute(Op::Math(Math::Min), call),
        _minL: "min" "(JJ)J" => |this, call| this.compute(Op::Math(Math::Min), call),
        _minF: "min" "(FF)F" => |this, call| this.compute(Op::Math(Math::Min), call),
        _minD: "min" "(DD)D" => |this, call| this.compute(Op::Math(Math::Min), call),
        _max: "max" "(II)I" => |this, call| this.compute(Op::Math(Math::Max), call),
        _maxL: "max" "(JJ)J" => |this, call| this.compute(Op::Math(Math::Max), call),
        _maxF: "max" "(FF)F" => |this, call| this.compute(Op::Math(Math::Max), call),
        _maxD: "max" "(DD)D" => |this, call| this.compute(Op::Math(Math::Max), call),
        _dsqrt: "sqrt" "(D)D" => |this, call| this.compute(Op::Math(Math::Sqrt), call),
        _fcopySign: "copySign" "(FF)F" => |this, call| this.compute(Op::Math(Math::CopySign), call),
        _dcopySign: "copySign" "(DD)D" => |this, call| this.compute(Op::Math(Math::CopySign), call),
        _fsignum: "signum" "(F)F" => |this, call| this.signum(call),
        _dsignum: "signum" "(D)D" => |this, call| this.signum(call),
        _addExactI: "addExact" "(II)I" if Speculation => |this, call| this.compute_exactly(Add, call),
        _addExactL: "addExact" "(JJ)J" if Speculation => |this, call| this.compute_exactly(Add, call),
        _multiplyExactI: "multiplyExact" "(II)I" if Speculation => |this, call| this.compute_exactly(Mul, call),
        _multiplyExactL: "multiplyExact" "(JJ)J" if Speculation => |this, call| this.compute_exactly(Mul, call),
        _multiplyHigh: "multiplyHigh" "(JJ)J" => |this, call| this.compute(Op::Math(Math::MultiplyHigh), call),
        _unsignedMultiplyHigh: "unsignedMultiplyHigh" "(JJ)J" since 21 =>
            |this, call| this.compute(Op::Math(Math::UnsignedMultiplyHigh), call),
        _floor: "floor" "(D)D" if Rounding => |this, call| this.compute(Op::Math(Math::Floor), call),
        _ceil: "ceil" "(D)D" if Rounding => |this, call| this.compute(Op::Math(Math::Ceil), call),
        _rint: "rint" "(D)D" if Rounding => |this, call| this.compute(Op::Math(Math::Rint), call),
        _fmaF: "fma" "(FFF)F" if Fma => |this, call| this.compute(Op::Math(Math::Fma), call),
        _fmaD: "fma" "(DDD)D" if Fma => |this, call| this.compute(Op::Math(Math::Fma), call),
        _dsin: "sin" "(D)D" => |this, call| this.plain_function(call),
        _dcos: "cos" "(D)D" => |this, call| this.plain_function(call),
        _dtan: "tan" "(D)D" => |this, call| this.plain_function(call),
        _dexp: "exp" "(D)D" => |this, call| this.plain_function(call),
        _dlog: "log" "(D)D" => |this, call| this.plain_function(call),
        _dpow: "pow" "(DD)D" => |this, call| this.power(call),
    }
    "java/lang/StrictMath" {
        _dsqrt_strict: "sqrt" "(D)D" => |this, call| this.compute(Op::Math(Math::Sqrt), call),
        _dsin_strict: "sin" "(D)D" if Native => |this, call| this.plain_function(call),
        _dcos_strict: "cos" "(D)D" if Native => |this, call| this.plain_function(call),
        _dtan_strict: "tan" "(D)D" if Native => |this, call| this.plain_function(call),
        _dasin_strict: "asin" "(D)D" if Native => |this, call| this.plain_function(call),
        _dacos_strict: "acos" "(D)D" if Native => |this, call| this.plain_function(call),
        _datan_strict: "atan" "(D)D" if Native => |this, call| this.plain_function(call),
        _dlog_strict: "log" "(D)D" if Native => |this, call| this.plain_function(call),
        _dlog10_strict: "log10" "(D)D" if Native => |this, call| this.plain_function(call),
        _dsinh_strict: "sinh" "(D)D" if Native => |this, call| this.plain_function(call),
        _dcosh_strict: "cosh" "(D)D" if Native => |this, call| this.plain_function(call),
        _dtanh_strict: "tanh" "(D)D" if Native => |this, call| this.plain_function(call),
        _dexpm1_strict: "expm1" "(D)D" if Native => |this, call| this.plain_function(call),
        _dlog1p_strict: "log1p" "(D)D" if Native => |this, call| this.plain_function(call),
        _datan2_strict: "atan2" "(DD)D" if Native => |this, call| this.plain_function(call),
        _dIEEEremainder_strict: "IEEEremainder" "(DD)D" if Native => |this, call| this.plain_function(call),
    }
    "java/lang/StringLatin1" {
        _equalsL: "equals" "([B[B)Z" => |this, call| this.bytes_equal(call),
        _compareToL: "compareTo" "([B[B)I" if Speculation => |this, call| this.compare_strings(call, Byte),
        _indexOfL_char: "indexOfChar" "([BIII)I" if Speculation => |this, call| this.find_char(call, Byte),
        _indexOfL: "indexOf" "([B[B)I" if Speculation => |this, call| this.find_string(call, [Byte, Byte]),
        _indexOfIL: "indexOf" "([BI[BII)I" if Speculation => |this, call| this.find_string(call, [Byte, Byte]),
        _inflateStringC: "inflate" "([BI[CII)V" if Speculation => |this, call| this.inflate(call),
        _inflateStringB: "inflate" "([BI[BII)V" if Speculation => |this, call| this.inflate(call),
    }
    "java/lang/StringUTF16" {
        _getCharStringU: "getChar" "([BI)C" => |this, call| this.utf16_char(call),
        _putCharStringU: "putChar" "([BII)V" => |this, call| this.utf16_char(call),
        _getCharsStringU: "getChars" "([BII[CI)V" if Speculation => |this, call| this.copy_chars(call),
        _compareToU: "compareTo" "([B[B)I" if Speculation => |this, call| this.compare_strings(call, Char),
        _indexOfU_char: "indexOfChar" "([BIII)I" if Speculation => |this, call| this.find_char(call, Char),
        _indexOfU: "indexOf" "([B[B)I" if Speculation => |this, call| this.find_string(call, [Char, Char]),
        _indexOfIU: "indexOf" "([BI[BII)I" if Speculation => |this, call| this.find_string(call, [Char, Char]),
        _indexOfUL: "indexOfLatin1" "([B[B)I" if Speculation => |this, call| this.find_string(call, [Char, Byte]),
        _indexOfIUL: "indexOfLatin1" "([BI[BII)I" if Speculation => |this, call| this.find_string(call, [Char, Byte]),
        _compressStringC: "compress" "([CI[BII)I" if Speculation => |this, call| this.compress(call),
        _compressStringB: "compress" "([BI[BII)I" if Speculation => |this, call| this.compress(call),
    }
    "java/lang/StringCoding" {
        _hasNegatives: "hasNegatives" "([BII)Z" if Speculation => |this, call| this.has_negatives(call),
        _countPositives: "countPositives" "([BII)I" since 21 if Speculation =>
            |this, call| this.count_positives(call).map(Some),
        _encodeAsciiArray: "implEncodeAsciiArray" "([CI[BII)I" if Speculation => |this, call| this.encode(call, 0x7f),
        _encodeByteISOArray: "implEncodeISOArray" "([BI[BII)I" if Speculation => |this, call| this.encode(call, 0xff),
    }
    "sun/nio/cs/ISO_8859_1$Encoder" {
        _encodeISOArray: "implEncodeISOArray" "([CI[BII)I" if Speculation => |this, call| this.encode(call, 0xff),
    }
    "java/util/Arrays" {
        _copyOf: "copyOf" "([Ljava/lang/Object;ILjava/lang/Class;)[Ljava/lang/Object;" if Speculation =>
            |this, call| this.copy_references(call),
        _copyOfRange: "copyOfRange" "([Ljava/lang/Object;IILjava/lang/Class;)[Ljava/lang/Object;" if Speculation =>
            |this, call| this.copy_references(call),
        _equalsB: "equals" "([B[B)Z" if Speculation => |this, call| this.arrays_equal(call, Byte),
        _equalsC: "equals" "([C[C)Z" if Speculation => |this, call| this.arrays_equal(call, Char),
    }
    "java/util/DualPivotQuicksort" {
        _sortInts: "sort" "(Ljava/util/DualPivotQuicksort$Sorter;[IIII)V" if Speculation =>
            |this, call| this.sort(call, Int, RuntimeCall::SortInts),
        _sortLongs: "sort" "(Ljava/util/DualPivotQuicksort$Sorter;[JIII)V" if Speculation =>
            |this, call| this.sort(call, Long, RuntimeCall::SortLongs),
        _sortFloats: "sort" "(Ljava/util/DualPivotQuicksort$Sorter;[FIII)V" if Speculation =>
            |this, call| this.sort(call, Float, RuntimeCall::SortFloats),
        _sortDoubles: "sort" "(Ljava/util/DualPivotQuicksort$Sorter;[DIII)V" if Speculation =>
            |this, call| this.sort(call, Double, RuntimeCall::SortDoubles),
    }
    "jdk/internal/util/ArraysSupport" {
        _vectorizedHashCode: "vectorizedHashCode" "(Ljava/lang/Object;IIII)I" since 21 if Speculation =>
            |this, call| this.hash_elements(call),
        _vectorizedMismatch: "vectorizedMismatch" "(Ljava/lang/Object;JLjava/lang/Object;JII)I" =>
            |this, call| this.vectorized_mismatch(call),
    }
    "jdk/internal/util/Preconditions" {
        _Preconditions_checkIndex: "checkIndex" "(IILjava/util/function/BiFunction;)I" if Speculation =>
            |this, call| this.precondition_index(call),
        _Preconditions_checkLongIndex: "checkIndex" "(JJLjava/util/function/BiFunction;)J" if Speculation =>
            |this, call| this.precondition_index(call),
    }
    "jdk/internal/misc/Unsafe" {
        _allocateInstance: "allocateInstance" "(Ljava/lang/Class;)Ljava/lang/Object;" =>
            |this, call| this.allocate_instance(call),
        _copyMemory: "copyMemory0" "(Ljava/lang/Object;JLjava/lang/Object;JJ)V" => |this, call| this.copy_memory(call),
        _setMemory: "setMemory0" "(Ljava/lang/Object;JJB)V" => |this, call| this.fill_memory(call),
        _allocateMemory: "allocateMemory0" "(J)J" =>
            |this, call| this.call_allocator(call, RuntimeCall::AllocateNative),
        _freeMemory: "freeMemory0" "(J)V" => |this, call| this.call_allocator(call, RuntimeCall::FreeNative),
        _fullFence: "fullFence" "()V" => |this, _| this.effect(Op::Fence(Barrier::Full), &[]),
        _loadFence: "loadFence" "()V" => |this, _| this.effect(Op::Fence(Barrier::Acquire), &[]),
        _storeFence: "storeFence" "()V" => |this, _| this.effect(Op::Fence(Barrier::Release), &[]),
    }
    "java/lang/invoke/MethodHandle" {
        _invokeBasic: "invokeBasic" SIGNATURE_POLYMORPHIC => |this, call| this.invoke_basic(call),
        _linkToStatic: "linkToStatic" SIGNATURE_POLYMORPHIC => |this, call| this.link_to(Linker::Static, call),
        _linkToSpecial: "linkToSpecial" SIGNATURE_POLYMORPHIC => |this, call| this.link_to(Linker::Special, call),
        _linkToVirtual: "linkToVirtual" SIGNATURE_POLYMORPHIC => |this, call| this.link_to(Linker::Virtual, call),
        _linkToInterface: "linkToInterface" SIGNATURE_POLYMORPHIC => |this, call| this.link_to(Linker::Interface, call),
        _linkToNative: "linkToNative" SIGNATURE_POLYMORPHIC => |this, call| this.link_to_native(call),
    }
    "java/lang/invoke/MethodHandleImpl" {
        _profileBoolean: "profileBoolean" "(Z[I)Z" => |this, call| this.profile_boolean(call),
        _isCompileConstant: "isCompileConstant" "(Ljava/lang/Object;)Z" => |this, call| this.is_compile_constant(call),
    }
    "java/util/zip/CRC32" {
        _updateBytesCRC32: "updateBytes0" "(I[BII)I" if Speculation =>
            |this, call| this.checksum(call, RuntimeCall::Crc32),
    }
    "java/util/zip/CRC32C" {
        _updateBytesCRC32C: "updateBytes" "(I[BII)I" if Speculation =>
            |this, call| this.checksum(call, RuntimeCall::Crc32c),
    }
    "java/util/zip/Adler32" {
        _updateBytesAdler32: "updateBytes" "(I[BII)I" if Speculation =>
            |this, call| this.checksum(call, RuntimeCall::Adler32),
    }
    "java/util/Base64$Encoder" {
        _base64_encodeBlock: "encodeBlock" "([BII[BIZ)V" if Speculation => |this, call| this.encode_base64(call),
    }
    "java/util/Base64$Decoder" {
        _base64_decodeBlock: "decodeBlock" "([BII[BIZZ)I" if Speculation => |this, call| this.decode_base64(call),
    }
    "sun/security/provider/SHA" {
        _sha_implCompress: "implCompress0" "([BI)V" if Speculation =>
            |this, call| this.digest_block(call, RuntimeCall::Sha1, Int, 5),
    }
    "sun/security/provider/SHA2" {
        _sha2_implCompress: "implCompress0" "([BI)V" if Speculation =>
            |this, call| this.digest_block(call, RuntimeCall::Sha256, Int, 8),
    }
    "sun/security/provider/SHA5" {
        _sha5_implCompress: "implCompress0" "([BI)V" if Speculation =>
            |this, call| this.digest_block(call, RuntimeCall::Sha512, Long, 8),
    }
    "com/sun/crypto/provider/AESCrypt" {
        _aescrypt_encryptBlock: "implEncryptBlock" "([BI[BI)V" if Speculation if Ciphers =>
            |this, call| this.aes_block(call, RuntimeCall::EncryptAes),
        _aescrypt_decryptBlock: "implDecryptBlock" "([BI[BI)V" if Speculation if Ciphers =>
            |this, call| this.aes_block(call, RuntimeCall::DecryptAes),
    }
    "com/sun/crypto/provider/ElectronicCodeBook" {
        _electronicCodeBook_encryptAESCrypt: "implECBEncrypt" "([BII[BI)I" if Speculation if Ciphers =>
            |this, call| this.aes_mode(call, RuntimeCall::EncryptAes, &[]),
        _electronicCodeBook_decryptAESCrypt: "implECBDecrypt" "([BII[BI)I" if Speculation if Ciphers =>
            |this, call| this.aes_mode(call, RuntimeCall::DecryptAes, &[]),
    }
    "com/sun/crypto/provider/CipherBlockChaining" {
        _cipherBlockChaining_encryptAESCrypt: "implEncrypt" "([BII[BI)I" if Speculation if Ciphers =>
            |this, call| this.aes_mode(call, RuntimeCall::EncryptAesChained, &["r"]),
        _cipherBlockChaining_decryptAESCrypt: "implDecrypt" "([BII[BI)I" if Speculation if Ciphers =>
            |this, call| this.aes_mode(call, RuntimeCall::DecryptAesChained, &["r"]),
    }
    "com/sun/crypto/provider/CounterMode" {
        _counterMode_AESCrypt: "implCrypt" "([BII[BI)I" if Speculation if Ciphers =>
            |this, call| this.aes_mode(call, RuntimeCall::AesCounterMode, &["counter", "encryptedCounter"]),
    }
    "com/sun/crypto/provider/ChaCha20Cipher" {
        _chacha20Block: "implChaCha20Block" "([I[B)I" since 21 if Speculation if WideVectors =>
            |this, call| this.chacha20(call),
    }
    "com/sun/crypto/provider/GHASH" {
        _ghash_processBlocks: "processBlocks" "([BII[J[J)V" if Speculation if Ciphers => |this, call| this.ghash(call),
    }
    "java/math/BigInteger" {
        _multiplyToLen: "implMultiplyToLen" "([II[II[I)[I" if Speculation =>
            |this, call| this.multiply_magnitudes(call),
        _squareToLen: "implSquareToLen" "([II[II)[I" if Speculation => |this, call| this.square_magnitude(call),
        _montgomeryMultiply: "implMontgomeryMultiply" "([I[I[IIJ[I)[I" if Speculation =>
            |this, call| this.montgomery(call),
        _montgomerySquare: "implMontgomerySquare" "([I[IIJ[I)[I" if Speculation => |this, call| this.montgomery(call),
    }
}
