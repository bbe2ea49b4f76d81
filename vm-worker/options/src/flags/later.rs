//! Like `inert`, for the flags that HotSpot has gained since 17. They are accepted on every library.

without_effect! {
    [Product] bool: ProfileExceptionHandlers = true, UseCompactObjectHeaders = false, UseSystemMemoryBarrier = false,
        ZGenerational = false;
    [Product] int: LockingMode = 2;
    [Product] intx: TypeProfileSubTypeCheckCommonThreshold = 50;
    [Diagnostic] bool: DuplicateBackedge = true, EnableX86ECoreOpts = false, InlineSecondarySupersTest = true,
        LoopMultiversioning = true, MergeStores = true, OptimizeUnstableIf = true,
        StressIncrementalInlining = false, StressMacroExpansion = false, StressUnstableIfTraps = false,
        UseKNLSetting = false, UseObjectMonitorTable = false,
        UsePoly1305Intrinsics = false, UseSecondarySupersCache = true, UseSecondarySupersTable = true;
    [Diagnostic] double: MinInlineFrequencyRatio = 0.0085;
    [Diagnostic] uint: AutoVectorizationOverrideProfitability = 1, SuperWordStoreToLoadForwardingFailureDetection = 16,
        SuperWordAutomaticAlignment = 1, VerifyConstraintCasts = 0;
    [Experimental] bool: UseAPX = false;
}
