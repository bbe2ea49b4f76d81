//! The rest of the knobs of HotSpot's two compilers, and of its intrinsics. They change nothing here either.

without_effect! {
    [Product] bool: AllowVectorizeOnDemand = true, BlockLayoutRotateLoops = true, C1OptimizeVirtualCallProfiling = true,
        DoReserveCopyInSuperWord = true, InlineSynchronizedMethods = true, OptoBundling = false,
        OptoRegScheduling = true, PartialPeelAtUnsignedTests = true, ReassociateInvariants = true,
        SuperWordLoopUnrollAnalysis = true, SuperWordReductions = true, TrapBasedRangeChecks = false,
        UseDivMod = true, UseFPUForSpilling = true, UseOptoBiasInlining = false,
        UseSSE42Intrinsics = false, UseSubwordForMaxVector = true, UseVectorCmov = false;
    [Product] double: EscapeAnalysisTimeout = 20.0;
    [Product] intx: AliasLevel = 3, BlockLayoutMinDiamondPercentage = 20, C1InlineStackLimit = 5, C1MaxInlineLevel = 9,
        C1MaxRecursiveInlineLevel = 1, C1MaxTrivialSize = 6, InteriorEntryAlignment = 16,
        LiveNodeCountInliningCutoff = 40000, LoopPercentProfileLimit = 10, LoopUnrollMin = 4, MaxJumpTableSize = 65000,
        MaxJumpTableSparseness = 5, MaxLabelRootDepth = 1100, MaxLoopPad = 15, MinJumpTableSize = 10,
        MultiArrayExpandLimit = 6, NodeLimitFudgeFactor = 2000, NumberOfLoopInstrToAlign = 4,
        PartialPeelNewPhiDelta = 0, TrackedInitializationLimit = 50, TypeProfileMajorReceiverPercent = 90,
        ValueMapInitialSize = 11, ValueMapMaxLoopSize = 8, ValueSearchLimit = 1000;
    [Product] uintx: LoopStripMiningIterShortLoop = 100;
    [Diagnostic] bool: DebugInlinedCalls = true, ExpandSubTypeCheckAtParseTime = false, IdealizeClearArrayNode = true,
        IncrementalInlineForceCleanup = false, IncrementalInlineMH = true, IncrementalInlineVirtual = true,
        InlineNIOCheckIndex = true, InlineReflectionGetCallerClass = true, OptimizeExpensiveOps = true,
        ProfileDynamicTypes = true, SpecialArraysEquals = true, SpecialEncodeISOArray = true,
        SpecialStringCompareTo = true, SpecialStringEquals = true, SpecialStringIndexOf = true,
        UseCharacterCompareIntrinsics = false,
        UseCopySignIntrinsic = false, UseInlineDepthForSpeculativeTypes = true,
        UseMD5Intrinsics = false, UseMulAddIntrinsic = false, UseSHA3Intrinsics = false,
        UseSignumIntrinsic = false, UseVectorMacroLogic = true, VerifyReceiverTypes = false;
    [Diagnostic] intx: ArrayOperationPartialInlineSize = 0, DominatorSearchLimit = 1000,
        EliminateAllocationFieldsLimit = 512;
    [Experimental] bool: EnableVectorAggressiveReboxing = false, EnableVectorReboxing = false,
        EnableVectorSupport = false, PostLoopMultiversioning = false, UseVectorStubs = false;
}
