//! The flags of the heap and its collectors.

implemented! {
    /// GenImmix, StickyImmix, Immix or SemiSpace.
    COLLECTOR: ccstr Collector = "GenImmix";
    /// Selects GenImmix.
    USE_G1_GC: bool UseG1GC = false;
    /// Selects GenImmix with one collector thread.
    USE_SERIAL_GC: bool UseSerialGC = false;
    /// Selects StickyImmix.
    USE_PARALLEL_GC: bool UseParallelGC = false;
    /// Selects Immix.
    USE_ZGC: bool UseZGC = false;
    /// Selects Immix.
    USE_SHENANDOAH_GC: bool UseShenandoahGC = false;
    /// The number of collector threads. 0 goes by the number of CPUs.
    PARALLEL_GC_THREADS: uint ParallelGCThreads = 0;

    /// The largest heap (`-Xmx`). 0 means MaxRAMPercentage of the memory.
    MAX_HEAP_SIZE: size_t MaxHeapSize = 0;
    /// The memory that MaxRAMPercentage is a share of. Unless set, the machine's or the control group's.
    MAX_RAM: uint64_t MaxRAM = 0;
    /// The share of the memory that the heap may take when MaxHeapSize is 0.
    MAX_RAM_PERCENTAGE: double MaxRAMPercentage = 25.0, 0..=100;
    /// The heap's size at start-up (`-Xms`). 0 leaves it to the VM.
    INITIAL_HEAP_SIZE: size_t InitialHeapSize = 0;
    /// The nursery's size unless MaxNewSize is set. 0 leaves it to the VM.
    NEW_SIZE: size_t NewSize = 0;
    /// The nursery's size (`-Xmn`), up to a third of the heap. 0 leaves it to NewSize.
    MAX_NEW_SIZE: size_t MaxNewSize = 0;
    /// Store references in 32 bits.
    USE_COMPRESSED_OOPS: bool UseCompressedOops = true;
    /// The most memory for class metadata.
    MAX_METASPACE_SIZE: size_t MaxMetaspaceSize = i64::MAX;
    /// The most memory for direct buffers. Unless set, as much as the heap.
    MAX_DIRECT_MEMORY_SIZE: uint64_t MaxDirectMemorySize = 0;
    /// Free the classes of unreachable loaders. `-Xnoclassgc` turns this off.
    CLASS_UNLOADING: bool ClassUnloading = true;
    /// Ignore `System.gc()`.
    DISABLE_EXPLICIT_GC: bool DisableExplicitGC = false;
    /// Exit at the first OutOfMemoryError.
    EXIT_ON_OUT_OF_MEMORY_ERROR: bool ExitOnOutOfMemoryError = false;
    /// Crash at the first OutOfMemoryError, with a crash report.
    CRASH_ON_OUT_OF_MEMORY_ERROR: bool CrashOnOutOfMemoryError = false;
    /// [Shell commands](tools.md#when-a-program-fails) to run at the first OutOfMemoryError.
    ON_OUT_OF_MEMORY_ERROR: ccstrlist OnOutOfMemoryError = "";
    /// [Dump the heap](tools.md#heap-dumps) at the first OutOfMemoryError.
    HEAP_DUMP_ON_OUT_OF_MEMORY_ERROR: [Manageable] bool HeapDumpOnOutOfMemoryError = false;
    /// The file or the folder for that dump; `%p` is the process ID. Unless set, `java_pid%p.hprof`.
    HEAP_DUMP_PATH: [Manageable] ccstr HeapDumpPath = "";
    /// Compress that dump with gzip, at this level. 0 does not.
    HEAP_DUMP_GZIP_LEVEL: [Manageable] intx HeapDumpGzipLevel = 0, 0..=9;

    /// The same as `-Xlog:gc`.
    PRINT_GC: bool PrintGC = false;
    /// The same as `-Xlog:gc*`.
    PRINT_GC_DETAILS: bool PrintGCDetails = false;
    /// Collect again and again.
    GC_A_LOT: bool GCALot = false;
    /// Allocations between two of GCALot's collections.
    GC_A_LOT_INTERVAL: intx GCALotInterval = 1000, 1..=i64::MAX;
    /// Ask the kernel for huge pages for the heap.
    USE_TRANSPARENT_HUGE_PAGES: bool UseTransparentHugePages = false;
    /// Check the heap at each collection.
    VERIFY_HEAP: bool VerifyHeap = false;
    /// Sets VerifyHeap.
    VERIFY_BEFORE_GC: [Diagnostic] bool VerifyBeforeGC = false;
    /// Sets VerifyHeap.
    VERIFY_AFTER_GC: [Diagnostic] bool VerifyAfterGC = false;
}

/// The largest heap in bytes, on a machine with this much memory.
pub fn heap_limit(memory: u64) -> u64 {
    let memory = if MAX_RAM.get() > 0 { MAX_RAM.get() as u64 } else { memory };
    match MAX_HEAP_SIZE.get() {
        0 => ((memory as f64 * MAX_RAM_PERCENTAGE.get() / 100.0) as u64).max(INITIAL_HEAP_SIZE.get() as u64),
        size => size as u64,
    }
}
