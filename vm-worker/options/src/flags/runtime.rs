//! The flags of threads, classes, exceptions and diagnostics.

implemented! {
    /// A thread's stack in KB (`-Xss`).
    THREAD_STACK_SIZE: intx ThreadStackSize = 1024, 0..=1 << 20;
    /// Honour `@ReservedStackAccess` only in the JDK's own classes.
    RESTRICT_RESERVED_STACK: bool RestrictReservedStack = true;
    /// The number of CPUs to report and plan for. -1 asks the system.
    ACTIVE_PROCESSOR_COUNT: int ActiveProcessorCount = -1;
    /// Leave the termination signals and SIGQUIT alone (`-Xrs`).
    REDUCE_SIGNAL_USAGE: bool ReduceSignalUsage = false;
    /// Let no [tool](tools.md) attach.
    DISABLE_ATTACH_MECHANISM: bool DisableAttachMechanism = false;
    /// Listen for tools from the start, and not only once one asks.
    START_ATTACH_LISTENER: bool StartAttachListener = false;
    /// Keep the counters by which `jps` finds the VM.
    USE_PERF_DATA: bool UsePerfData = true;
    /// Keep those counters out of `/tmp/hsperfdata_USER`, so that `jps` does not find the VM.
    PERF_DISABLE_SHARED_MEM: bool PerfDisableSharedMem = false;
    /// List the locks of `java.util.concurrent` in the thread dump of SIGQUIT.
    PRINT_CONCURRENT_LOCKS: [Manageable] bool PrintConcurrentLocks = false;
    /// [Check the calls](tools.md#checking-jni-calls) that C code makes (`-Xcheck:jni`).
    CHECK_JNI_CALLS: bool CheckJNICalls = false;
    /// Verify the boot loader's classes (`-Xverify:all`).
    BYTECODE_VERIFICATION_LOCAL: [Diagnostic] bool BytecodeVerificationLocal = false;
    /// Verify other loaders' classes. `-Xverify:none` turns this off.
    BYTECODE_VERIFICATION_REMOTE: [Diagnostic] bool BytecodeVerificationRemote = true;
    /// If set, the largest value that `Integer.valueOf` caches.
    AUTO_BOX_CACHE_MAX: intx AutoBoxCacheMax = 128, 0..=i32::MAX as i64;

    /// Say what was null in a NullPointerException.
    SHOW_CODE_DETAILS_IN_EXCEPTION_MESSAGES: [Manageable] bool ShowCodeDetailsInExceptionMessages = true;
    /// Record a stack trace in each exception.
    STACK_TRACE_IN_THROWABLE: bool StackTraceInThrowable = true;
    /// Once a check has failed a thousand times, level 4 throws its exception without a message or a stack trace.
    OMIT_STACK_TRACE_IN_FAST_THROW: bool OmitStackTraceInFastThrow = true;
    /// The most frames in an exception's stack trace. 0 means all.
    MAX_JAVA_STACK_TRACE_DEPTH: intx MaxJavaStackTraceDepth = 1024, 0..=i32::MAX as i64 / 2;
    /// Run virtual threads on continuations. Otherwise each has an OS thread.
    VM_CONTINUATIONS: [Experimental] bool VMContinuations = true;
    /// Keep a carrier's frames in the stack traces of a virtual thread's throwables.
    SHOW_CARRIER_FRAMES: [Diagnostic] bool ShowCarrierFrames = false;
    /// Keep the frames of lambda forms and hidden classes in stack traces.
    SHOW_HIDDEN_FRAMES: [Diagnostic] bool ShowHiddenFrames = false;
    /// Where a crash report goes; `%p` is the process ID. Unless set, `hs_err_pid%p.log`.
    ERROR_FILE: ccstr ErrorFile = "";
    /// [Shell commands](tools.md#when-a-program-fails) to run after a crash report.
    ON_ERROR: ccstrlist OnError = "";

    /// Turning it off makes the flight recorder unavailable. Unless set, it starts when it is first used.
    FLIGHT_RECORDER: bool FlightRecorder = false;
    /// Start a [flight recording](recorder.md) with these options. May be repeated.
    START_FLIGHT_RECORDING: ccstr StartFlightRecording = "";
    /// The flight recorder's buffers, repository and sampling of allocations.
    FLIGHT_RECORDER_OPTIONS: ccstr FlightRecorderOptions = "";
    /// Let tools load [agents](agents.md) into the running VM. Unless set, the libraries of 21 and later warn of it.
    ENABLE_DYNAMIC_AGENT_LOADING: bool EnableDynamicAgentLoading = true;
    /// Let classes on the boot class path use the WhiteBox API.
    WHITE_BOX_API: [Diagnostic] bool WhiteBoxAPI = false;
    /// At start-up, resolve every name that the VM uses in the class library, and fail if one is not as expected.
    VERIFY_LIBRARY: [Diagnostic] bool VerifyLibrary = false;
    /// Print every flag's value at start-up.
    PRINT_FLAGS_FINAL: bool PrintFlagsFinal = false;
    /// Print what flags such as PrintCompilation ask for on stderr, not on stdout.
    DISPLAY_VM_OUTPUT_TO_STDERR: bool DisplayVMOutputToStderr = false;
    /// Print the VM's warnings.
    PRINT_WARNINGS: bool PrintWarnings = true;
    /// Allow the diagnostic flags that follow it.
    UNLOCK_DIAGNOSTIC_VM_OPTIONS: bool UnlockDiagnosticVMOptions = false;
    /// Allow the experimental flags that follow it.
    UNLOCK_EXPERIMENTAL_VM_OPTIONS: bool UnlockExperimentalVMOptions = false;
    /// Skip unknown options.
    IGNORE_UNRECOGNIZED_VM_OPTIONS: bool IgnoreUnrecognizedVMOptions = false;
}
