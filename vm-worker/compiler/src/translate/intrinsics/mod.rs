//! Library methods that are replaced by nodes. They are found by name, and only in the boot loader's classes.

mod arrays;
mod digests;
mod kernels;
mod numbers;
mod objects;
mod strings;
mod unsafe_access;

use vm_classfile::BasicType::{Byte, Char};
use vm_classfile::{Hints, Kind, MethodInfo};

use super::calls::Call;
use super::handles::Linker;
use super::{Flow, Translator};
use crate::abi::RuntimeCall;
use crate::graph::{Op, Value};
use crate::output::Reason;
use crate::vm::MethodFacts;
use unsafe_access::UnsafeAccess;

type Expansion = for<'a, 'b, 'c> fn(&'a mut Translator<'b>, Call<'c>) -> Flow<Option<Value>>;

#[derive(Clone, Copy)]
pub enum Intrinsic {
    Expand(Expansion),
    /// One pure operation on the arguments.
    Pure(Op),
    Unsafe(UnsafeAccess),
}

fn expansion(class: &str, name: &str) -> Option<Expansion> {
    Some(match (class, name) {
        ("java/lang/Object", "<init>") => |this, call| this.register_finalizer(call.args[0]).map(|()| None),
        ("java/lang/Object", "getClass") => |this, call| this.get_class(call),
        ("java/lang/Object", "hashCode") => |this, call| this.identity_hash(call.args[0]),
        ("java/lang/Object", "clone") => |this, call| this.clone_object(call),
        ("java/lang/System", "identityHashCode") => |this, call| this.identity_hash_or_zero(call.args[0]),
        ("java/lang/System", "arraycopy") => |this, call| this.array_copy(call),
        ("java/lang/System", "nanoTime") => {
            |this, _| Ok(Some(this.emit(Op::Runtime(RuntimeCall::NanoTime), Some(Kind::Long), &[])))
        }
        ("jdk/jfr/internal/JVM", "counterTime") => {
            |this, _| Ok(Some(this.emit(Op::Runtime(RuntimeCall::RecorderTicks), Some(Kind::Long), &[])))
        }
        (
            "java/lang/Integer"
            | "java/lang/Long"
            | "java/lang/Short"
            | "java/lang/Character"
            | "java/lang/Byte"
            | "java/lang/Boolean",
            "valueOf",
        ) => |this, call| this.box_value(call),
        ("java/lang/Math", "pow") => |this, call| this.power(call),
        ("java/lang/Thread", "currentThread") => |this, _| this.current_thread(),
        ("java/lang/Class", "isInstance") => |this, call| this.class_is_instance(call),
        ("java/lang/Class", "cast") => |this, call| this.class_cast(call),
        ("java/lang/Class", "isAssignableFrom") => |this, call| this.class_is_assignable_from(call),
        ("java/lang/Class", "isInterface") => |this, call| this.class_is_interface(call),
        ("java/lang/Class", "isArray") => |this, call| this.class_is_array(call),
        ("java/lang/Class", "isPrimitive") => |this, call| this.class_is_primitive(call),
        ("java/lang/Class", "getSuperclass") => |this, call| this.superclass(call),
        ("java/lang/Class", "getModifiers") => |this, call| this.class_word(call, this.vm.abi().class.modifiers),
        ("jdk/internal/reflect/Reflection", "getClassAccessFlags") => {
            |this, call| this.class_word(call, this.vm.abi().class.access_flags)
        }
        ("jdk/internal/reflect/Reflection", "getCallerClass") => |this, call| this.caller_class(call),
        ("java/lang/reflect/Array", "newArray") => |this, call| this.new_array_reflectively(call),
        ("java/lang/ref/Reference" | "java/lang/ref/PhantomReference", "refersTo0") => {
            |this, call| this.refers_to(call)
        }
        ("java/lang/ref/Reference", "reachabilityFence") => |this, call| this.effect(Op::KeepAlive, call.args),
        ("java/lang/StringUTF16", "getChar" | "putChar") => |this, call| this.utf16_char(call),
        ("java/lang/StringLatin1", "equals") => |this, call| this.bytes_equal(call),
        ("jdk/internal/util/ArraysSupport", "vectorizedMismatch") => |this, call| this.vectorized_mismatch(call),
        ("jdk/internal/misc/Unsafe", "allocateInstance") => |this, call| this.allocate_instance(call),
        ("jdk/internal/misc/Unsafe", "copyMemory0") => |this, call| this.copy_memory(call),
        ("jdk/internal/misc/Unsafe", "fullFence") => |this, _| this.effect(Op::Fence { full: true }, &[]),
        ("jdk/internal/misc/Unsafe", "loadFence" | "storeFence") => {
            |this, _| this.effect(Op::Fence { full: false }, &[])
        }
        ("java/lang/invoke/MethodHandle", "invokeBasic") => |this, call| this.invoke_basic(call),
        ("java/lang/invoke/MethodHandle", "linkToStatic") => |this, call| this.link_to(Linker::Static, call),
        ("java/lang/invoke/MethodHandle", "linkToSpecial") => |this, call| this.link_to(Linker::Special, call),
        ("java/lang/invoke/MethodHandle", "linkToVirtual") => |this, call| this.link_to(Linker::Virtual, call),
        ("java/lang/invoke/MethodHandle", "linkToInterface") => |this, call| this.link_to(Linker::Interface, call),
        ("java/lang/invoke/MethodHandleImpl", "profileBoolean") => |this, call| this.profile_boolean(call),
        ("java/lang/invoke/MethodHandleImpl", "isCompileConstant") => |this, call| {
            let is_constant = this.optimizes() && this.editor.graph.as_constant(call.args[0]).is_some();
            Ok(Some(this.editor.boolean(is_constant)))
        },
        ("java/lang/Integer" | "java/lang/Long", "numberOfLeadingZeros" | "numberOfTrailingZeros" | "bitCount") => {
            |this, call| this.count_bits(call)
        }
        _ => return None,
    })
}

/// These have exits, so the library's own code stands in for them below level 4, and once one was taken.
fn bet(class: &str, name: &str) -> Option<Expansion> {
    Some(match (class, name) {
        ("jdk/internal/util/Preconditions", "checkIndex") => |this, call| this.precondition_index(call),
        ("java/util/Arrays", "copyOf" | "copyOfRange") => |this, call| this.copy_references(call),
        ("java/lang/StringCoding", "hasNegatives") => |this, call| this.has_negatives(call),
        ("java/lang/StringLatin1", "inflate") => |this, call| this.recode(call, RuntimeCall::Inflate, &call.args[4..]),
        ("java/lang/StringUTF16", "compress") => |this, call| this.recode(call, RuntimeCall::Compress, &call.args[4..]),
        ("java/lang/StringCoding", "implEncodeAsciiArray") => |this, call| this.encode(call, 0x7f),
        ("java/lang/StringCoding" | "sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray") => {
            |this, call| this.encode(call, 0xff)
        }
        ("java/lang/StringLatin1", "indexOfChar") => |this, call| this.find_char(call, Byte),
        ("java/lang/StringUTF16", "indexOfChar") => |this, call| this.find_char(call, Char),
        ("java/lang/StringLatin1", "indexOf") => |this, call| this.find_string(call, [Byte, Byte]),
        ("java/lang/StringUTF16", "indexOf") => |this, call| this.find_string(call, [Char, Char]),
        ("java/lang/StringUTF16", "indexOfLatin1") => |this, call| this.find_string(call, [Char, Byte]),
        ("java/lang/StringLatin1", "compareTo") => |this, call| this.compare_strings(call, Byte),
        ("java/lang/StringUTF16", "compareTo") => |this, call| this.compare_strings(call, Char),
        ("java/lang/StringUTF16", "getChars") => |this, call| this.copy_chars(call),
        ("java/util/zip/CRC32", "updateBytes0") => |this, call| this.checksum(call, RuntimeCall::Crc32),
        ("java/util/zip/CRC32C", "updateBytes") => |this, call| this.checksum(call, RuntimeCall::Crc32c),
        ("sun/security/provider/SHA", "implCompress0") => |this, call| this.digest_block(call, RuntimeCall::Sha1, 5),
        ("sun/security/provider/SHA2", "implCompress0") => |this, call| this.digest_block(call, RuntimeCall::Sha256, 8),
        ("java/lang/reflect/Array", "getLength") => |this, call| this.array_length_reflectively(call),
        ("java/math/BigInteger", "implMultiplyToLen") => |this, call| this.multiply_magnitudes(call),
        ("java/math/BigInteger", "implSquareToLen") => |this, call| this.square_magnitude(call),
        ("java/math/BigInteger", "implMontgomeryMultiply" | "implMontgomerySquare") => {
            |this, call| this.montgomery(call)
        }
        _ => return None,
    })
}

fn is_candidate(info: &MethodInfo) -> bool {
    info.flags.is_native()
        || info.hints.intersects(Hints::INTRINSIC_CANDIDATE | Hints::FORCE_INLINE)
        || info.name.starts_with("rotate")
        || matches!(&*info.name, "abs" | "min" | "max")
}

fn find(class: &str, info: &MethodInfo, may_bet: impl FnOnce() -> bool) -> Option<Intrinsic> {
    expansion(class, &info.name)
        .map(Intrinsic::Expand)
        .or_else(|| numbers::operation(class, info).map(Intrinsic::Pure))
        .or_else(|| {
            numbers::is_plain_function(class, info).then_some(Intrinsic::Expand(|this, call| this.plain_function(call)))
        })
        .or_else(|| bet(class, &info.name).filter(|_| may_bet()).map(Intrinsic::Expand))
        .or_else(|| UnsafeAccess::of(class, info).map(Intrinsic::Unsafe))
}

/// Whether optimized code, or else code of the lower levels, replaces calls of this method of a boot class.
pub fn has_intrinsic(class: &str, info: &MethodInfo, is_optimized: bool) -> bool {
    is_candidate(info) && find(class, info, || is_optimized).is_some()
}

impl Translator<'_> {
    pub(super) fn intrinsic_for(&self, facts: &MethodFacts) -> Option<Intrinsic> {
        if !facts.trusted || !is_candidate(&facts.info) {
            return None;
        }
        find(&self.vm.class(facts.holder).name, &facts.info, || self.may_bet(Reason::Intrinsic))
    }

    pub(super) fn expand(&mut self, intrinsic: Intrinsic, call: Call) -> Flow<Option<Value>> {
        self.log_inlining(call, "intrinsic");
        match intrinsic {
            Intrinsic::Expand(expand) => expand(self, call),
            Intrinsic::Pure(op) => Ok(call.result_kind().map(|kind| self.editor.pure(op, kind, call.args))),
            Intrinsic::Unsafe(access) => Ok(self.access_unsafely(access, call)),
        }
    }

    fn effect(&mut self, op: Op, args: &[Value]) -> Flow<Option<Value>> {
        self.emit(op, None, args);
        Ok(None)
    }
}
