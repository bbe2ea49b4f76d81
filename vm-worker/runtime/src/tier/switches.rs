//! Reads which optimizations and intrinsics are off from the flags and the compile commands.

use vm_compiler::switches::{Optimization, StripLength, Switches};
use vm_options::flags::Flag;

use crate::{MethodRef, flags, process};

const AES_INTRINSICS: &[&str] = &[
    "_aescrypt_encryptBlock",
    "_aescrypt_decryptBlock",
    "_electronicCodeBook_encryptAESCrypt",
    "_electronicCodeBook_decryptAESCrypt",
    "_cipherBlockChaining_encryptAESCrypt",
    "_cipherBlockChaining_decryptAESCrypt",
    "_counterMode_AESCrypt",
];

/// The flags that stand for some intrinsics.
static INTRINSIC_FLAGS: &[(&Flag<bool>, &[&str])] = &[
    (&flags::INLINE_ARRAY_COPY, &["_arraycopy", "_copyOf", "_copyOfRange"]),
    (&flags::INLINE_OBJECT_COPY, &["_clone"]),
    (&flags::INLINE_OBJECT_HASH, &["_hashCode", "_identityHashCode"]),
    (&flags::USE_LIBM_INTRINSIC, &["_dsin", "_dcos", "_dtan", "_dexp", "_dlog", "_dpow"]),
    (&flags::USE_FMA, &["_fmaF", "_fmaD"]),
    (&flags::USE_CRC32_INTRINSICS, &["_updateBytesCRC32"]),
    (&flags::USE_CRC32C_INTRINSICS, &["_updateBytesCRC32C"]),
    (&flags::USE_SHA, &["_sha_implCompress", "_sha2_implCompress", "_sha5_implCompress"]),
    (&flags::USE_SHA512_INTRINSICS, &["_sha5_implCompress"]),
    (&flags::USE_AES, AES_INTRINSICS),
    (&flags::USE_AES_INTRINSICS, AES_INTRINSICS),
    (&flags::USE_AES_CTR_INTRINSICS, &["_counterMode_AESCrypt"]),
    (&flags::USE_CHACHA20_INTRINSICS, &["_chacha20Block"]),
    (&flags::USE_GHASH_INTRINSICS, &["_ghash_processBlocks"]),
    (&flags::USE_ADLER32_INTRINSICS, &["_updateBytesAdler32"]),
    (&flags::USE_BASE64_INTRINSICS, &["_base64_encodeBlock", "_base64_decodeBlock"]),
    (&flags::USE_SHA1_INTRINSICS, &["_sha_implCompress"]),
    (&flags::USE_SHA256_INTRINSICS, &["_sha2_implCompress"]),
    (&flags::USE_MULTIPLY_TO_LEN_INTRINSIC, &["_multiplyToLen"]),
    (&flags::USE_SQUARE_TO_LEN_INTRINSIC, &["_squareToLen"]),
    (&flags::USE_MONTGOMERY_MULTIPLY_INTRINSIC, &["_montgomeryMultiply"]),
    (&flags::USE_MONTGOMERY_SQUARE_INTRINSIC, &["_montgomerySquare"]),
    (&flags::USE_VECTORIZED_MISMATCH_INTRINSIC, &["_vectorizedMismatch"]),
];

/// For a compilation of this method, or of any that no compile command names.
pub(super) fn switches_for(method: Option<MethodRef>) -> Switches {
    Switches {
        disabled: disabled_optimizations(),
        disabled_intrinsics: disabled_intrinsics(method),
        disables_all_intrinsics: !flags::INLINE_NATIVES.get(),
        strip_length: strip_length(),
    }
}

fn disabled_optimizations() -> Vec<Optimization> {
    use Optimization::*;
    let unrolls = flags::LOOP_UNROLL_LIMIT.get() > 0;
    let settings = [
        (PolymorphicInlining, flags::USE_POLYMORPHIC_INLINING.get()),
        (JumpThreading, flags::SPLIT_IF_BLOCKS.get()),
        (ConditionalMoves, flags::CONDITIONAL_MOVE_LIMIT.get() > 0),
        (CounterBounds, flags::BOUND_LOOP_COUNTERS.get()),
        (ValueNumbering, flags::USE_GLOBAL_VALUE_NUMBERING.get()),
        (LoadElimination, flags::ELIMINATE_FIELD_ACCESS.get()),
        (StoreElimination, flags::REDUCE_FIELD_ZEROING.get()),
        (FullUnrolling, unrolls && flags::USE_FULL_UNROLLING.get()),
        (EscapeAnalysis, flags::DO_ESCAPE_ANALYSIS.get() && flags::ELIMINATE_ALLOCATIONS.get()),
        (AllocationMerges, flags::REDUCE_ALLOCATION_MERGES.get()),
        (AllocationSinking, flags::PARTIAL_ESCAPE_ANALYSIS.get()),
        (BoxElimination, flags::ELIMINATE_AUTO_BOX.get()),
        (PointerComparison, flags::OPTIMIZE_PTR_COMPARE.get()),
        (LockElimination, flags::ELIMINATE_LOCKS.get()),
        (NestedLockElimination, flags::ELIMINATE_LOCKS.get() && flags::ELIMINATE_NESTED_LOCKS.get()),
        (InvariantCodeMotion, flags::USE_LOOP_INVARIANT_CODE_MOTION.get()),
        (LoopPredication, flags::USE_LOOP_PREDICATE.get()),
        (RangeCheckElimination, flags::RANGE_CHECK_ELIMINATION.get()),
        (FieldCarrying, flags::CARRY_LOOP_FIELDS.get()),
        (IterationSkipping, flags::SKIP_LOOP_ITERATIONS.get()),
        (Peeling, flags::USE_LOOP_PEELING.get()),
        (Unswitching, flags::LOOP_UNSWITCHING.get()),
        (Rotation, flags::PARTIAL_PEEL_LOOP.get()),
        (Vectorization, flags::USE_SUPER_WORD.get()),
        (Unrolling, unrolls && flags::LOOP_MAX_UNROLL.get() > 1),
    ];
    settings.into_iter().filter(|&(_, is_on)| !is_on).map(|(optimization, _)| optimization).collect()
}

/// A compile command takes the place of the flag that has its name.
fn disabled_intrinsics(method: Option<MethodRef>) -> Vec<String> {
    let commands = &process::options().compile_commands;
    let lists = method.map(|method| commands.intrinsic_lists(&method.holder.name, method.name(), method.descriptor()));
    let [control, disable] = lists.unwrap_or_default();
    let control = control.map_or_else(|| flags::CONTROL_INTRINSIC.get(), String::from);
    let disable = disable.map_or_else(|| flags::DISABLE_INTRINSIC.get(), String::from);
    let mut disabled = Vec::new();
    for entry in entries(&control) {
        match entry.strip_prefix('-') {
            Some(id) => disabled.push(id),
            None => disabled.retain(|&id| id != entry.trim_start_matches('+')),
        }
    }
    disabled.extend(entries(&disable));
    disabled.extend(INTRINSIC_FLAGS.iter().filter(|(flag, _)| !flag.get()).flat_map(|&(_, ids)| ids));
    disabled.into_iter().map(String::from).collect()
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ', '\n']).filter(|entry| !entry.is_empty())
}

fn strip_length() -> StripLength {
    match flags::LOOP_STRIP_MINING_ITER.get() {
        _ if !flags::USE_COUNTED_LOOP_SAFEPOINTS.get() => StripLength::Unlimited,
        _ if flags::LOOP_STRIP_MINING_ITER.is_default() => StripLength::ByCost,
        0 => StripLength::Unlimited,
        iterations => StripLength::Iterations(iterations as u32),
    }
}
