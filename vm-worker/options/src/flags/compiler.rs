//! The flags of the tiers, the compiler and the code cache.

use std::ops::RangeInclusive;

const COUNT: RangeInclusive<i64> = 0..=i32::MAX as i64;
const SEGMENT: RangeInclusive<i64> = 0..=2 << 30;

implemented! {
    /// Interpret a method until it is hot. `-Xcomp` turns this off.
    USE_INTERPRETER: bool UseInterpreter = true;
    /// Compile methods. `-Xint` turns this off.
    USE_COMPILER: bool UseCompiler = true;
    /// Use levels 1 to 3 on the way to level 4.
    TIERED_COMPILATION: bool TieredCompilation = true;
    /// The highest level to compile at.
    TIERED_STOP_AT_LEVEL: intx TieredStopAtLevel = 4, 0..=4;
    /// Keep running while a method compiles. `-Xbatch` turns this off.
    BACKGROUND_COMPILATION: bool BackgroundCompilation = true;
    /// The number of compiler threads.
    CI_COMPILER_COUNT: intx CICompilerCount = 2, 1..=1024;
    /// Move a running loop into compiled code.
    USE_ON_STACK_REPLACEMENT: bool UseOnStackReplacement = true;

    /// The interpreter consults the tier policy every 2^n calls of a method.
    TIER0_INVOKE_NOTIFY_FREQ_LOG: intx Tier0InvokeNotifyFreqLog = 7, 0..=30;
    /// The interpreter consults the tier policy every 2^n back edges.
    TIER0_BACKEDGE_NOTIFY_FREQ_LOG: intx Tier0BackedgeNotifyFreqLog = 10, 0..=30;
    /// Level 2 consults the tier policy every 2^n calls of a method.
    TIER2_INVOKE_NOTIFY_FREQ_LOG: intx Tier2InvokeNotifyFreqLog = 11, 0..=30;
    /// Level 2 consults the tier policy every 2^n back edges.
    TIER2_BACKEDGE_NOTIFY_FREQ_LOG: intx Tier2BackedgeNotifyFreqLog = 14, 0..=30;
    /// Level 3 consults the tier policy every 2^n calls of a method.
    TIER3_INVOKE_NOTIFY_FREQ_LOG: intx Tier3InvokeNotifyFreqLog = 10, 0..=30;
    /// Level 3 consults the tier policy every 2^n back edges.
    TIER3_BACKEDGE_NOTIFY_FREQ_LOG: intx Tier3BackedgeNotifyFreqLog = 13, 0..=30;
    /// Calls after which a method is compiled at level 3.
    TIER3_INVOCATION_THRESHOLD: intx Tier3InvocationThreshold = 200, COUNT;
    /// The fewest calls with which Tier3CompileThreshold applies.
    TIER3_MIN_INVOCATION_THRESHOLD: intx Tier3MinInvocationThreshold = 100, COUNT;
    /// Calls plus back edges after which a method is compiled at level 3.
    TIER3_COMPILE_THRESHOLD: intx Tier3CompileThreshold = 2000, COUNT;
    /// Back edges after which a running loop is compiled at level 3.
    TIER3_BACK_EDGE_THRESHOLD: intx Tier3BackEdgeThreshold = 60_000, COUNT;
    /// Queued methods for each compiler thread that add level 3's thresholds once more.
    TIER3_LOAD_FEEDBACK: intx Tier3LoadFeedback = 5, COUNT;
    /// Calls after which a method is compiled at level 4.
    TIER4_INVOCATION_THRESHOLD: intx Tier4InvocationThreshold = 5000, COUNT;
    /// The fewest calls with which Tier4CompileThreshold applies.
    TIER4_MIN_INVOCATION_THRESHOLD: intx Tier4MinInvocationThreshold = 600, COUNT;
    /// Calls plus back edges after which a method is compiled at level 4.
    TIER4_COMPILE_THRESHOLD: intx Tier4CompileThreshold = 15_000, COUNT;
    /// Back edges after which a running loop is compiled at level 4.
    TIER4_BACK_EDGE_THRESHOLD: intx Tier4BackEdgeThreshold = 40_000, COUNT;
    /// Queued methods for each compiler thread that add level 4's thresholds once more.
    TIER4_LOAD_FEEDBACK: intx Tier4LoadFeedback = 3, COUNT;
    /// Methods queued for level 4, for each thread, above which level 2 stands in for level 3.
    TIER3_DELAY_ON: intx Tier3DelayOn = 5, COUNT;
    /// Methods queued for level 4, for each thread, at which level 3 is used again.
    TIER3_DELAY_OFF: intx Tier3DelayOff = 2, COUNT;
    /// Sets the thresholds when tiers are off or stop below level 4.
    COMPILE_THRESHOLD: intx CompileThreshold = 10_000, COUNT;
    /// Multiplies the thresholds. 0 means `-Xint`.
    COMPILE_THRESHOLD_SCALING: double CompileThresholdScaling = 1.0;
    /// Let the call counts of interpreted methods fade over time.
    USE_COUNTER_DECAY: bool UseCounterDecay = true;

    /// Inline calls.
    INLINE: bool Inline = true;
    /// Recompilations after which a method stays out of level 4. -1 means no limit.
    PER_METHOD_RECOMPILATION_CUTOFF: intx PerMethodRecompilationCutoff = 400, -1..=i64::MAX;
    /// Leave methods of over 8,000 bytes to the interpreter.
    DONT_COMPILE_HUGE_METHODS: bool DontCompileHugeMethods = true;
    /// A command for the methods that match a pattern. May be repeated.
    COMPILE_COMMAND: ccstrlist CompileCommand = "";
    /// A file of compile commands, one on each line.
    COMPILE_COMMAND_FILE: ccstr CompileCommandFile = "";
    /// Compile only these classes or methods, joined by commas.
    COMPILE_ONLY: ccstrlist CompileOnly = "";

    /// Replace objects that do not escape with their fields.
    DO_ESCAPE_ANALYSIS: bool DoEscapeAnalysis = true;
    /// Turning it off is the same as turning off DoEscapeAnalysis.
    ELIMINATE_ALLOCATIONS: bool EliminateAllocations = true;
    /// Follow such objects through merges and around loops.
    REDUCE_ALLOCATION_MERGES: [Diagnostic] bool ReduceAllocationMerges = true;
    /// Allocate an object only on the less frequent paths on which it escapes.
    PARTIAL_ESCAPE_ANALYSIS: bool PartialEscapeAnalysis = true;
    /// Remove an `Integer` or a `Long` from `valueOf` that is only unboxed.
    ELIMINATE_AUTO_BOX: bool EliminateAutoBox = true;
    /// Remove an object although it is compared with others.
    OPTIMIZE_PTR_COMPARE: bool OptimizePtrCompare = true;
    /// Drop the locks of objects that do not escape, and keep a lock that is taken again at once.
    ELIMINATE_LOCKS: bool EliminateLocks = true;
    /// An inlined synchronized method does not lock what its caller has locked.
    ELIMINATE_NESTED_LOCKS: bool EliminateNestedLocks = true;
    /// Skip a test that the jump to it has decided.
    SPLIT_IF_BLOCKS: bool SplitIfBlocks = true;
    /// 0 makes no conditional moves. Other values change nothing.
    CONDITIONAL_MOVE_LIMIT: intx ConditionalMoveLimit = 3, COUNT;
    /// Fold again between passes, and drop repeated computations, checks and loads.
    USE_GLOBAL_VALUE_NUMBERING: bool UseGlobalValueNumbering = true;
    /// Let a load take the value of an earlier load or store.
    ELIMINATE_FIELD_ACCESS: bool EliminateFieldAccess = true;
    /// Bound a loop's counter by its first value.
    BOUND_LOOP_COUNTERS: bool BoundLoopCounters = true;
    /// Move what a loop does not change to before it.
    USE_LOOP_INVARIANT_CODE_MOTION: bool UseLoopInvariantCodeMotion = true;
    /// Make a loop's checks before it.
    USE_LOOP_PREDICATE: bool UseLoopPredicate = true;
    /// Check a counted loop's indices once, before it.
    RANGE_CHECK_ELIMINATION: bool RangeCheckElimination = true;
    /// Keep a field that a loop updates in a register.
    CARRY_LOOP_FIELDS: bool CarryLoopFields = true;
    /// Remove a counted loop that has no effect, and start one at its last iteration if only that has any.
    SKIP_LOOP_ITERATIONS: bool SkipLoopIterations = true;
    /// Copy a loop's first iteration before it, if that decides a branch in all the others.
    USE_LOOP_PEELING: bool UseLoopPeeling = true;
    /// Make two versions of a loop that branches on a condition which does not change.
    LOOP_UNSWITCHING: bool LoopUnswitching = true;
    /// Inline a call that has seen up to eight classes, if all its targets are short.
    USE_POLYMORPHIC_INLINING: bool UsePolymorphicInlining = true;
    /// Move a loop's test to its bottom.
    PARTIAL_PEEL_LOOP: bool PartialPeelLoop = true;
    /// Drop stores that are overwritten or that put zero into a new object, and the fences of its volatile fields.
    REDUCE_FIELD_ZEROING: bool ReduceFieldZeroing = true;
    /// Vectorize loops, if the processor has AVX2.
    USE_SUPER_WORD: bool UseSuperWord = true;
    /// 0 unrolls no loop, not even fully. Other values change nothing.
    LOOP_UNROLL_LIMIT: intx LoopUnrollLimit = 60, COUNT;
    /// Below 2, a loop is unrolled fully or not at all. Other values change nothing.
    LOOP_MAX_UNROLL: intx LoopMaxUnroll = 16, COUNT;
    /// Replace a loop of a few constant iterations with a copy for each.
    USE_FULL_UNROLLING: bool UseFullUnrolling = true;
    /// Poll in long counted loops. Without it a safepoint waits until such a loop ends.
    USE_COUNTED_LOOP_SAFEPOINTS: bool UseCountedLoopSafepoints = true;
    /// If set, a counted loop's iterations between two polls, and 0 means all. Unless set, it goes by the loop's size.
    LOOP_STRIP_MINING_ITER: uintx LoopStripMiningIter = 1000, 0..=u32::MAX as i64;
    /// Check the graph after each pass, and Cranelift's input. A fault is a crash.
    VERIFY_COMPILER: bool VerifyCompiler = false;

    /// Take a `@Stable` field or element for a constant once it is not zero.
    FOLD_STABLE_VALUES: [Diagnostic] bool FoldStableValues = true;
    /// Use [intrinsics](compiler.md#intrinsics).
    INLINE_NATIVES: [Diagnostic] bool InlineNatives = true;
    /// Intrinsics to turn off, such as `_arraycopy`, joined by commas.
    DISABLE_INTRINSIC: [Diagnostic] ccstrlist DisableIntrinsic = "";
    /// Intrinsics to turn on or off, such as `-_arraycopy,+_clone`. DisableIntrinsic wins.
    CONTROL_INTRINSIC: [Diagnostic] ccstrlist ControlIntrinsic = "";
    /// Use the intrinsics for `System.arraycopy`, `Arrays.copyOf` and `copyOfRange`.
    INLINE_ARRAY_COPY: [Diagnostic] bool InlineArrayCopy = true;
    /// Use the intrinsic for `Object.clone`.
    INLINE_OBJECT_COPY: [Diagnostic] bool InlineObjectCopy = true;
    /// Use the intrinsics for identity hashes.
    INLINE_OBJECT_HASH: [Diagnostic] bool InlineObjectHash = true;
    /// Use the intrinsics for `Math`'s elementary functions.
    USE_LIBM_INTRINSIC: [Diagnostic] bool UseLibmIntrinsic = true;
    /// Use the intrinsics for `Math.fma`, if the processor has the instruction.
    USE_FMA: bool UseFMA = true;
    /// Use the intrinsic for CRC-32.
    USE_CRC32_INTRINSICS: [Diagnostic] bool UseCRC32Intrinsics = true;
    /// Use the intrinsic for CRC-32C.
    USE_CRC32C_INTRINSICS: [Diagnostic] bool UseCRC32CIntrinsics = true;
    /// Use the intrinsics for SHA-1 and SHA-2.
    USE_SHA: bool UseSHA = true;
    /// Use the intrinsic for SHA-1.
    USE_SHA1_INTRINSICS: [Diagnostic] bool UseSHA1Intrinsics = true;
    /// Use the intrinsic for SHA-256.
    USE_SHA256_INTRINSICS: [Diagnostic] bool UseSHA256Intrinsics = true;
    /// Use the intrinsic for SHA-384 and SHA-512.
    USE_SHA512_INTRINSICS: [Diagnostic] bool UseSHA512Intrinsics = true;
    /// Use the intrinsics for AES, if the processor has the instructions.
    USE_AES: bool UseAES = true;
    /// Turning it off is the same as turning off UseAES.
    USE_AES_INTRINSICS: [Diagnostic] bool UseAESIntrinsics = true;
    /// Use the intrinsic for AES in counter mode, which GCM uses too.
    USE_AES_CTR_INTRINSICS: [Diagnostic] bool UseAESCTRIntrinsics = true;
    /// Use the intrinsic for ChaCha20, on the library of 21 or later, if the processor has AVX2.
    USE_CHACHA20_INTRINSICS: [Diagnostic] bool UseChaCha20Intrinsics = true;
    /// Use the intrinsic for GCM's hash, if the processor has the instructions.
    USE_GHASH_INTRINSICS: [Diagnostic] bool UseGHASHIntrinsics = true;
    /// Use the intrinsic for Adler-32.
    USE_ADLER32_INTRINSICS: [Diagnostic] bool UseAdler32Intrinsics = true;
    /// Use the intrinsics for Base64.
    USE_BASE64_INTRINSICS: bool UseBASE64Intrinsics = true;
    /// Use the intrinsic for `BigInteger`'s multiplication.
    USE_MULTIPLY_TO_LEN_INTRINSIC: [Diagnostic] bool UseMultiplyToLenIntrinsic = true;
    /// Use the intrinsic for `BigInteger`'s squaring.
    USE_SQUARE_TO_LEN_INTRINSIC: [Diagnostic] bool UseSquareToLenIntrinsic = true;
    /// Use the intrinsic for Montgomery multiplication.
    USE_MONTGOMERY_MULTIPLY_INTRINSIC: [Diagnostic] bool UseMontgomeryMultiplyIntrinsic = true;
    /// Use the intrinsic for Montgomery squaring.
    USE_MONTGOMERY_SQUARE_INTRINSIC: [Diagnostic] bool UseMontgomerySquareIntrinsic = true;
    /// Use the intrinsic for comparing arrays.
    USE_VECTORIZED_MISMATCH_INTRINSIC: [Diagnostic] bool UseVectorizedMismatchIntrinsic = true;

    /// The most memory for compiled code, up to 1,280 MB.
    RESERVED_CODE_CACHE_SIZE: uintx ReservedCodeCacheSize = 240 << 20, 4096..=i64::MAX;
    /// The code cache's size at start-up.
    INITIAL_CODE_CACHE_SIZE: uintx InitialCodeCacheSize = 2496 << 10, 4096..=i64::MAX;
    /// Keep stubs, profiled code and other code apart. On with tiers and a cache of 240 MB or more.
    SEGMENTED_CODE_CACHE: bool SegmentedCodeCache = false;
    /// The size of the segment for stubs.
    NON_N_METHOD_CODE_HEAP_SIZE: uintx NonNMethodCodeHeapSize = 5 << 20, SEGMENT;
    /// The size of the segment for levels 2 and 3. Unless set, half of what is left.
    PROFILED_CODE_HEAP_SIZE: uintx ProfiledCodeHeapSize = 0, SEGMENT;
    /// The size of the segment for levels 1 and 4. Unless set, what is left.
    NON_PROFILED_CODE_HEAP_SIZE: uintx NonProfiledCodeHeapSize = 0, SEGMENT;
    /// Free cold code when the cache fills.
    USE_CODE_CACHE_FLUSHING: bool UseCodeCacheFlushing = true;
    /// The code cache's unit of allocation, in bytes.
    CODE_CACHE_SEGMENT_SIZE: [Experimental] uintx CodeCacheSegmentSize = 128, 1..=1024;
    /// The fewest units in a block of the code cache.
    CODE_CACHE_MIN_BLOCK_LENGTH: [Diagnostic] uintx CodeCacheMinBlockLength = 6, 1..=100;

    /// Print a line for each compilation.
    PRINT_COMPILATION: bool PrintCompilation = false;
    /// Print each inlining decision.
    PRINT_INLINING: [Diagnostic] bool PrintInlining = false;
    /// Print the passes, folds and intrinsics that changed each method of level 4.
    PRINT_OPTIMIZATIONS: [Diagnostic] bool PrintOptimizations = false;
    /// Print the code cache's use at exit.
    PRINT_CODE_CACHE: bool PrintCodeCache = false;
    /// Name compiled code for `perf`, in `/tmp/perf-PID.map`.
    PERF_MAP: bool PerfMap = false;

    /// Deoptimize running frames again and again.
    DEOPTIMIZE_A_LOT: bool DeoptimizeALot = false;
    /// Chances to deoptimize that pass between two of DeoptimizeALot's rounds.
    DEOPTIMIZE_A_LOT_INTERVAL: intx DeoptimizeALotInterval = 5, 1..=i64::MAX;
    /// Choose when to compile, and at which level, at random.
    STRESS_TIERS: bool StressTiers = false;
    /// Choose what to inline at random.
    STRESS_INLINING: bool StressInlining = false;
    /// The seed of the random choices. Unless set, each run has its own.
    STRESS_SEED: [Diagnostic] uint StressSeed = 0;
}
