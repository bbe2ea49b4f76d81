//! HotSpot's flags that tests often pass or read, and that change nothing here.
//!
//! The defaults are HotSpot's. Where it derives one from the machine, ours is the value that claims nothing.

without_effect! {
    [Product] bool: AlignVector = false, AlwaysActAsServerClassMachine = false, AlwaysPreTouch = false,
        BlockLayoutByFrequency = true, C1ProfileBranches = true, C1ProfileCalls = true, C1ProfileCheckcasts = true,
        C1ProfileInlinedCalls = true, C1ProfileVirtualCalls = true, C1UpdateMethodData = true,
        CICompilerCountPerCPU = true, CITime = false, ClassUnloadingWithConcurrentMark = true,
        ClipInlining = true, CompactStrings = true, CreateCoredumpOnCrash = true,
        DisplayVMOutputToStdout = false, EnableContended = true,
        ExplicitGCInvokesConcurrent = false, IncrementalInline = true, LogJFR = false,
        MethodFlushing = true, OptimizeFill = true,
        OptimizeStringConcat = true, OptoScheduling = false, ParallelRefProcEnabled = true,
        PreserveFramePointer = false, PrintCommandLineFlags = false, ShowMessageBoxOnError = false, VerifyOops = false,
        PrintTieredEvents = false, PrintVMOptions = false, ProfileInterpreter = true, ReduceBulkZeroing = true,
        ReduceInitialCardMarks = true, RestrictContended = true,
        ScavengeBeforeFullGC = false, UseAdaptiveSizePolicy = true, UseBMI1Instructions = false,
        UseBMI2Instructions = false, UseBiasedLocking = false, UseBimorphicInlining = true,
        UseCMoveUnconditionally = false, UseCompressedClassPointers = true, UseCondCardMark = false,
        UseContainerSupport = true, UseCountLeadingZerosInstruction = false, UseCountTrailingZerosInstruction = false,
        UseDynamicNumberOfCompilerThreads = true, UseDynamicNumberOfGCThreads = true, UseGCOverheadLimit = true,
        UseHeavyMonitors = false, UseInlineCaches = true, UseJumpTables = true, UseLargePages = false,
        UseLoopCounter = true, UseNUMA = false, UseOnlyInlinedBimorphic = true,
        UsePopCountInstruction = false, UseProfiledLoopPredicate = true, UseSharedSpaces = false,
        UseStringDeduplication = false, UseTLAB = true, UseTypeProfile = true,
        UseTypeSpeculation = true, ZeroTLAB = false;
    [Product] ccstr: CompilationMode = "default", NativeMemoryTracking = "off";
    [Product] double: InitialRAMPercentage = 1.5625, MinRAMPercentage = 50.0;
    [Product] intx: AllocateInstancePrefetchLines = 1, AllocatePrefetchDistance = 256, AllocatePrefetchLines = 3,
        AllocatePrefetchStyle = 1, ArrayCopyLoadStoreMaxElem = 8, BiasedLockingStartupDelay = 0, C1MaxInlineSize = 35,
        CompilerThreadStackSize = 1024, ContendedPaddingWidth = 128, EliminateAllocationArraySizeLimit = 64,
        FreqInlineSize = 325, InlineSmallCode = 2500, InterpreterProfilePercentage = 33, LoopOptsCount = 43,
        MaxInlineLevel = 15, MaxInlineSize = 35, MaxNodeLimit = 80000, MaxRecursiveInlineLevel = 1, MaxTrivialSize = 6,
        MaxVectorSize = 0, MinInliningThreshold = 250, ObjectAlignmentInBytes = 8, OnStackReplacePercentage = 140,
        PerBytecodeRecompilationCutoff = 200, PerBytecodeTrapLimit = 4, PerMethodTrapLimit = 100,
        SoftRefLRUPolicyMSPerMB = 1000, StackShadowPages = 20, Tier0ProfilingStartPercentage = 200,
        Tier23InlineeNotifyFreqLog = 20, Tier2BackEdgeThreshold = 0, Tier2CompileThreshold = 0, TypeProfileWidth = 2,
        UseAVX = 0, UseSSE = 2, VMThreadStackSize = 1024;
    [Product] size_t: CompressedClassSpaceSize = 1024 << 20, G1HeapRegionSize = 0, HeapBaseMinAddress = 2048 << 20,
        LargePageSizeInBytes = 0, MetaspaceSize = 21 << 20, MinHeapSize = 0, OldSize = 5452592, TLABSize = 0;
    [Product] uint: ConcGCThreads = 0;
    [Product] uintx: CodeCacheExpansionSize = 65536, GCTimeRatio = 12, InitialTenuringThreshold = 7,
        InitiatingHeapOccupancyPercent = 45, MaxGCPauseMillis = 200, MaxTenuringThreshold = 15, NewRatio = 2,
        StringTableSize = 65536, SurvivorRatio = 8, TypeProfileLevel = 111;
    [Manageable] uintx: MaxHeapFreeRatio = 70, MinHeapFreeRatio = 40;
    [Diagnostic] bool: AbortVMOnCompilationFailure = false, AggressiveUnboxing = true, CheckIntrinsics = true,
        DebugNonSafepoints = false, DisplayVMOutput = true, ImplicitNullChecks = true,
        LogCompilation = false, LogVMOutput = false, PrintAssembly = false, PrintIntrinsics = false,
        PrintNMethods = false, PrintOptoAssembly = false, SafepointALot = false, StressCCP = false, StressGCM = false,
        StressIGVN = false, StressLCM = false, UseMathExactIntrinsics = true,
        UseSwitchProfiling = true, UseUnalignedAccesses = true, VerifyBeforeExit = false, VerifyDuringGC = false,
        VerifyMethodHandles = false;
    [Diagnostic] ccstr: LogFile = "";
    [Diagnostic] int: UseBootstrapCallInfo = 1;
    [Diagnostic] intx: GuaranteedSafepointInterval = 1000, ScavengeRootsInCode = 2;
    [Product] bool: NeverActAsServerClassMachine = false, UseFastJNIAccessors = true, UseStoreImmI16 = true;
    [Product] intx: TieredCompileTaskTimeout = 50;
    [Diagnostic] bool: InlineUnsafeOps = true, IntelJccErratumMitigation = true, StressLdcRewrite = false;
    [Diagnostic] int: AVX3Threshold = 4096;
    [Diagnostic] intx: InitArrayShortSize = 64, RepeatCompilation = 0;
    [Experimental] bool: AlwaysAtomicAccesses = false, TrustFinalNonStaticFields = false;
    [Experimental] intx: PerMethodSpecTrapLimit = 5000;
}
