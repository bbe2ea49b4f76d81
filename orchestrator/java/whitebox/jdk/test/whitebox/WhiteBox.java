package jdk.test.whitebox;

import static java.util.Objects.requireNonNull;

import java.lang.management.MemoryUsage;
import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import jdk.test.whitebox.parser.DiagnosticCommand;

/**
 * Inspects and steers the VM. It must be on the boot class path of a VM that runs with
 * {@code -XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI}, which {@code whitebox: true} in a catalog arranges.
 *
 * <p>HotSpot prints a warning for each native that is not declared with its signature, so all of JDK 17's are here, and
 * the rest in {@link OtherReleases}. A native whose name ends in 0 does not check for null, and has a public form that does.
 */
public class WhiteBox extends OtherReleases {
    protected static final boolean IS_JAVA_8 = System.getProperty("java.specification.version").equals("1.8");

    private static final int ANY_LEVEL = -1;
    private static final int METHOD_ENTRY = -1;
    private static final WhiteBox INSTANCE = new WhiteBox();

    static {
        try {
            registerNatives();
        } catch (UnsatisfiedLinkError beforeJdk17) {
            sun.hotspot.WhiteBox.registerNatives();
        }
    }

    protected WhiteBox() {}

    public static WhiteBox getWhiteBox() {
        return IS_JAVA_8 ? sun.hotspot.WhiteBox.getWhiteBox() : INSTANCE;
    }

    private static native void registerNatives();

    // Compiled code
    public native int deoptimizeFrames(boolean makeNotEntrant);
    public native boolean isFrameDeoptimized(int depth);
    public native void deoptimizeAll();
    private native int deoptimizeMethod0(Executable method, boolean isOsr);
    private native boolean isMethodCompiled0(Executable method, boolean isOsr);
    private native boolean isMethodCompilable0(Executable method, int level, boolean isOsr);
    private native boolean isMethodQueuedForCompilation0(Executable method);
    private native boolean isIntrinsicAvailable0(Executable method, Executable context, int level);
    private native void makeMethodNotCompilable0(Executable method, int level, boolean isOsr);
    private native boolean testSetDontInlineMethod0(Executable method, boolean value);
    private native boolean testSetForceInlineMethod0(Executable method, boolean value);
    private native int getMethodCompilationLevel0(Executable method, boolean isOsr);
    private native int getMethodEntryBci0(Executable method);
    public native int getCompileQueueSize(int level);
    private native boolean enqueueMethodForCompilation0(Executable method, int level, int entryBci);
    private native boolean enqueueInitializerForCompilation0(Class<?> type, int level);
    public native void markMethodProfiled(Executable method);
    private native void clearMethodState0(Executable method);
    private native long getMethodData0(Executable method);
    public native void lockCompilation();
    public native void unlockCompilation();
    public native int getCompilationActivityMode();
    private native void clearInlineCaches0(boolean keepStaticStubs);
    public native void verifyFrames(boolean log, boolean updateRegisterMap);

    // The code cache
    private native Object[] getNMethod0(Executable method, boolean isOsr);
    public native void forceNMethodSweep();
    public native long allocateCodeBlob(int size, int type);
    public native void freeCodeBlob(long address);
    public native Object[] getCodeHeapEntries(int type);
    public native Object[] getCodeBlob(long address);

    // Compile commands and directives
    public native int matchesMethod(Executable method, String pattern);
    public native int matchesInline(Executable method, String pattern);
    public native boolean shouldPrintAssembly(Executable method, int level);
    public native int addCompilerDirective(String json);
    public native void removeCompilerDirective(int count);
    public native Boolean getMethodBooleanOption(Executable method, String name);
    public native Long getMethodIntxOption(Executable method, String name);
    public native Long getMethodUintxOption(Executable method, String name);
    public native Double getMethodDoubleOption(Executable method, String name);
    public native String getMethodStringOption(Executable method, String name);

    // Flags. A getter returns null unless the VM has a flag of that name and type.
    public native boolean isConstantVMFlag(String name);
    public native boolean isLockedVMFlag(String name);
    public native Boolean getBooleanVMFlag(String name);
    public native void setBooleanVMFlag(String name, boolean value);
    public native Long getIntVMFlag(String name);
    public native void setIntVMFlag(String name, long value);
    public native Long getUintVMFlag(String name);
    public native void setUintVMFlag(String name, long value);
    public native Long getIntxVMFlag(String name);
    public native void setIntxVMFlag(String name, long value);
    public native Long getUintxVMFlag(String name);
    public native void setUintxVMFlag(String name, long value);
    public native Long getUint64VMFlag(String name);
    public native void setUint64VMFlag(String name, long value);
    public native Long getSizeTVMFlag(String name);
    public native void setSizeTVMFlag(String name, long value);
    public native Double getDoubleVMFlag(String name);
    public native void setDoubleVMFlag(String name, double value);
    public native String getStringVMFlag(String name);
    public native void setStringVMFlag(String name, String value);
    private native Object[] parseCommandLine0(String line, char delimiter, DiagnosticCommand[] options);

    // The heap
    public native void fullGC();
    public native void youngGC();
    private native long getObjectAddress0(Object object);
    private native long getObjectSize0(Object object);
    private native boolean isObjectInOldGen0(Object object);
    public native boolean isInStringTable(String text);
    public native int getHeapOopSize();
    public native long getHeapSpaceAlignment();
    public native long getHeapAlignment();
    public native long getCompressedOopsMaxHeapSize();
    public native void printHeapSizes();
    public native void lockCritical();
    public native void unlockCritical();
    public native boolean isGCSupported(int collector);
    public native boolean isGCSupportedByJVMCICompiler(int collector);
    public native boolean isGCSelected(int collector);
    public native boolean isGCSelectedErgonomically();

    // Threads and monitors
    public native void forceSafepoint();
    public native boolean deflateIdleMonitors();
    private native boolean isMonitorInflated0(Object object);
    public native long getThreadStackSize();
    public native long getThreadRemainingStackSize();
    public native int handshakeWalkStack(Thread thread, boolean allThreads);
    public native void asyncHandshakeWalkStack(Thread thread);
    public native void lockAndBlock(boolean suspender);
    public native void checkThreadObjOfTerminatingThread(Thread thread);
    public native void waitUnsafe(int millis);

    // Classes and modules
    private native int countAliveClasses0(String name);
    public native void linkClass(Class<?> type);
    private native void addToBootstrapClassLoaderSearch0(String path);
    private native void addToSystemClassLoaderSearch0(String path);
    public native void DefineModule(Object module, boolean isOpen, String version, String location, Object[] packages);
    public native void AddModuleExports(Object from, String name, Object to);
    public native void AddModuleExportsToAll(Object module, String name);
    public native void AddModuleExportsToAllUnnamed(Object module, String name);
    public native void AddReadsModule(Object from, Object to);
    public native int getSymbolRefcount(String name);
    public native long resolvedMethodItemsCount();
    public native int protectionDomainRemovedCount();
    public native int getKlassMetadataSize(Class<?> type);
    private native long getConstantPool0(Class<?> type);
    private native int getConstantPoolCacheIndexTag0();
    private native int getConstantPoolCacheLength0(Class<?> type);
    private native Object[] getResolvedReferences0(Class<?> type);
    private native int remapInstructionOperandFromCPCache0(Class<?> type, int index);
    private native int encodeConstantPoolIndyIndex0(int index);

    // The machine and the build
    public native int getVMPageSize();
    public native long getVMAllocationGranularity();
    public native long getVMLargePageSize();
    public native String getCPUFeatures();
    public native String getLibcName();
    public native long hostPhysicalMemory();
    public native long hostPhysicalSwap();
    public native boolean isContainerized();
    public native int validateCgroup(boolean isVersion2, String cgroups, String selfCgroup, String selfMountinfo);
    /** As the earlier updates of JDK 17 have it. */
    public native int validateCgroup(String cgroups, String selfCgroup, String selfMountinfo);
    public native void printOsInfo();
    public native boolean checkLibSpecifiesNoexecstack(String library);
    public native void disableElfSectionCache();
    public native boolean isCDSIncluded();
    public native boolean isJFRIncluded();
    public native boolean isJVMTIIncluded();
    public native boolean isDTraceIncluded();
    public native boolean isC2OrJVMCIIncluded();
    public native boolean isJVMCISupportedByGC();

    // HotSpot's collectors
    public native boolean g1InConcurrentMark();
    private native boolean g1IsHumongous0(Object object);
    private native boolean g1BelongsToHumongousRegion0(long address);
    private native boolean g1BelongsToFreeRegion0(long address);
    public native long g1NumMaxRegions();
    public native long g1NumFreeRegions();
    public native int g1RegionSize();
    public native boolean g1StartConcMarkCycle();
    public native boolean g1HasRegionsToUncommit();
    public native MemoryUsage g1AuxiliaryMemoryUsage();
    public native int g1ActiveMemoryNodeCount();
    public native int[] g1MemoryNodeIds();
    public native long[] g1GetMixedGCInfo(int liveness);
    public native long psVirtualSpaceAlignment();
    public native long psHeapGenerationAlignment();
    public native boolean supportsConcurrentGCBreakpoints();
    private native void concurrentGCAcquireControl0();
    private native void concurrentGCReleaseControl0();
    private native void concurrentGCRunToIdle0();
    private native boolean concurrentGCRunTo0(String breakpoint);

    // HotSpot's native memory
    public native long NMTMalloc(long size);
    public native long NMTMallocWithPseudoStack(long size, int stack);
    public native long NMTMallocWithPseudoStackAndType(long size, int stack, int type);
    public native void NMTFree(long address);
    public native long NMTReserveMemory(long size);
    public native long NMTAttemptReserveMemoryAt(long address, long size);
    public native void NMTCommitMemory(long address, long size);
    public native void NMTUncommitMemory(long address, long size);
    public native void NMTReleaseMemory(long address, long size);
    public native int NMTGetHashSize();
    public native long NMTNewArena(long size);
    public native void NMTFreeArena(long arena);
    public native void NMTArenaMalloc(long arena, long size);
    public native void readFromNoaccessArea();
    public native void readReservedMemory();
    public native void preTouchMemory(long address, long size);
    public native int stressVirtualSpaceResize(long reserved, long magnitude, long iterations);

    // HotSpot's metaspace
    public native long allocateMetaspace(ClassLoader loader, long size);
    public native long incMetaspaceCapacityUntilGC(long increment);
    public native long metaspaceCapacityUntilGC();
    public native long metaspaceSharedRegionAlignment();
    public native long maxMetaspaceAllocationSize();
    public native void cleanMetaspaces();
    public native long createMetaspaceTestContext(long commitLimit, long reserveLimit);
    public native void destroyMetaspaceTestContext(long context);
    public native void purgeMetaspaceTestContext(long context);
    public native void printMetaspaceTestContext(long context);
    public native long getTotalCommittedWordsInMetaspaceTestContext(long context);
    public native long getTotalUsedWordsInMetaspaceTestContext(long context);
    public native long createArenaInTestContext(long context, boolean isMicro);
    public native void destroyMetaspaceTestArena(long arena);
    public native long allocateFromMetaspaceTestArena(long arena, long words);
    public native void deallocateToMetaspaceTestArena(long arena, long address, long words);

    // HotSpot's class data sharing
    public native String getDefaultArchivePath();
    private native int getOffsetForName0(String name);
    public native boolean isSharingEnabled();
    public native boolean isShared(Object object);
    public native boolean isSharedClass(Class<?> type);
    public native boolean areSharedStringsIgnored();
    public native boolean areOpenArchiveHeapObjectsMapped();
    public native boolean canWriteJavaHeapArchive();
    public native boolean cdsMemoryMappingFailed();

    /** The value of a flag of any type, or null if there is no such flag. */
    public Object getVMFlag(String name) {
        return firstAnswer(name, Arrays.asList(this::getBooleanVMFlag, this::getIntVMFlag, this::getUintVMFlag,
                this::getIntxVMFlag, this::getUintxVMFlag, this::getUint64VMFlag, this::getSizeTVMFlag,
                this::getDoubleVMFlag, this::getStringVMFlag));
    }

    private static Object firstAnswer(String name, List<Function<String, Object>> getters) {
        return getters.stream().map(getter -> getter.apply(name)).filter(Objects::nonNull).findFirst().orElse(null);
    }

    public long allocateCodeBlob(long size, int type) {
        return allocateCodeBlob(Math.toIntExact(size), type);
    }

    public int getCompileQueuesSize() {
        return getCompileQueueSize(ANY_LEVEL);
    }

    public boolean isClassAlive(String name) {
        try {
            return countAliveClasses(name) > 0;
        } catch (UnsatisfiedLinkError beforeJdk17) {
            return isClassAlive0(name.replace('.', '/'));
        }
    }

    public boolean isIntrinsicAvailable(Executable method, int level) {
        return isIntrinsicAvailable(method, null, level);
    }

    public int deoptimizeMethod(Executable method, boolean isOsr) {
        return deoptimizeMethod0(requireNonNull(method), isOsr);
    }

    public int deoptimizeMethod(Executable method) {
        return deoptimizeMethod(method, false);
    }

    public boolean isMethodCompiled(Executable method, boolean isOsr) {
        return isMethodCompiled0(requireNonNull(method), isOsr);
    }

    public boolean isMethodCompiled(Executable method) {
        return isMethodCompiled(method, false);
    }

    public boolean isMethodCompilable(Executable method, int level, boolean isOsr) {
        return isMethodCompilable0(requireNonNull(method), level, isOsr);
    }

    public boolean isMethodCompilable(Executable method, int level) {
        return isMethodCompilable(method, level, false);
    }

    public boolean isMethodCompilable(Executable method) {
        return isMethodCompilable(method, ANY_LEVEL, false);
    }

    public boolean isMethodQueuedForCompilation(Executable method) {
        return isMethodQueuedForCompilation0(requireNonNull(method));
    }

    public boolean isIntrinsicAvailable(Executable method, Executable context, int level) {
        return isIntrinsicAvailable0(requireNonNull(method), context, level);
    }

    public void makeMethodNotCompilable(Executable method, int level, boolean isOsr) {
        makeMethodNotCompilable0(requireNonNull(method), level, isOsr);
    }

    public void makeMethodNotCompilable(Executable method, int level) {
        makeMethodNotCompilable(method, level, false);
    }

    public void makeMethodNotCompilable(Executable method) {
        makeMethodNotCompilable(method, ANY_LEVEL, false);
    }

    public boolean testSetDontInlineMethod(Executable method, boolean value) {
        return testSetDontInlineMethod0(requireNonNull(method), value);
    }

    public boolean testSetForceInlineMethod(Executable method, boolean value) {
        return testSetForceInlineMethod0(requireNonNull(method), value);
    }

    public int getMethodCompilationLevel(Executable method, boolean isOsr) {
        return getMethodCompilationLevel0(requireNonNull(method), isOsr);
    }

    public int getMethodCompilationLevel(Executable method) {
        return getMethodCompilationLevel(method, false);
    }

    public int getMethodEntryBci(Executable method) {
        return getMethodEntryBci0(requireNonNull(method));
    }

    public boolean enqueueMethodForCompilation(Executable method, int level, int entryBci) {
        return enqueueMethodForCompilation0(requireNonNull(method), level, entryBci);
    }

    public boolean enqueueMethodForCompilation(Executable method, int level) {
        return enqueueMethodForCompilation(method, level, METHOD_ENTRY);
    }

    public boolean enqueueInitializerForCompilation(Class<?> type, int level) {
        return enqueueInitializerForCompilation0(requireNonNull(type), level);
    }

    public void clearMethodState(Executable method) {
        clearMethodState0(requireNonNull(method));
    }

    public long getMethodData(Executable method) {
        return getMethodData0(requireNonNull(method));
    }

    public void clearInlineCaches(boolean keepStaticStubs) {
        clearInlineCaches0(keepStaticStubs);
    }

    public void clearInlineCaches() {
        clearInlineCaches(false);
    }

    public Object[] getNMethod(Executable method, boolean isOsr) {
        return getNMethod0(requireNonNull(method), isOsr);
    }

    public Object[] parseCommandLine(String line, char delimiter, DiagnosticCommand[] options) {
        return parseCommandLine0(requireNonNull(line), delimiter, requireNonNull(options));
    }

    public long getObjectAddress(Object object) {
        return getObjectAddress0(requireNonNull(object));
    }

    public long getObjectSize(Object object) {
        return getObjectSize0(requireNonNull(object));
    }

    public boolean isObjectInOldGen(Object object) {
        return isObjectInOldGen0(requireNonNull(object));
    }

    public boolean isMonitorInflated(Object object) {
        return isMonitorInflated0(requireNonNull(object));
    }

    public int countAliveClasses(String name) {
        return countAliveClasses0(name.replace('.', '/'));
    }

    public void addToBootstrapClassLoaderSearch(String path) {
        addToBootstrapClassLoaderSearch0(requireNonNull(path));
    }

    public void addToSystemClassLoaderSearch(String path) {
        addToSystemClassLoaderSearch0(requireNonNull(path));
    }

    public long getConstantPool(Class<?> type) {
        return getConstantPool0(requireNonNull(type));
    }

    public int getConstantPoolCacheIndexTag() {
        return getConstantPoolCacheIndexTag0();
    }

    public int getConstantPoolCacheLength(Class<?> type) {
        return getConstantPoolCacheLength0(requireNonNull(type));
    }

    public Object[] getResolvedReferences(Class<?> type) {
        return getResolvedReferences0(requireNonNull(type));
    }

    public int remapInstructionOperandFromCPCache(Class<?> type, int index) {
        return remapInstructionOperandFromCPCache0(requireNonNull(type), index);
    }

    public int encodeConstantPoolIndyIndex(int index) {
        return encodeConstantPoolIndyIndex0(index);
    }

    public boolean g1IsHumongous(Object object) {
        return g1IsHumongous0(requireNonNull(object));
    }

    public boolean g1BelongsToHumongousRegion(long address) {
        return g1BelongsToHumongousRegion0(address);
    }

    public boolean g1BelongsToFreeRegion(long address) {
        return g1BelongsToFreeRegion0(address);
    }

    public void concurrentGCAcquireControl() {
        concurrentGCAcquireControl0();
    }

    public void concurrentGCReleaseControl() {
        concurrentGCReleaseControl0();
    }

    public void concurrentGCRunToIdle() {
        concurrentGCRunToIdle0();
    }

    public boolean concurrentGCRunTo(String breakpoint) {
        return concurrentGCRunTo0(requireNonNull(breakpoint));
    }

    public int getOffsetForName(String name) {
        return getOffsetForName0(requireNonNull(name));
    }
}
