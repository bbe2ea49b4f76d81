package jdk.test.whitebox;

import java.lang.reflect.Executable;
import java.net.URL;
import sun.hotspot.parser.DiagnosticCommand;

/**
 * The natives that JDK 17 lacks. HotSpot binds inherited ones too, and warns of each that is declared nowhere. Calling
 * one that the VM lacks throws {@link UnsatisfiedLinkError}.
 */
public abstract class OtherReleases {
    OtherReleases() {}

    // JDK 8
    public native boolean classKnownToNotExist(ClassLoader loader, String name);
    public native URL[] getLookupCacheURLs(ClassLoader loader);
    public native int[] getLookupCacheMatches(ClassLoader loader, String name);
    private native Object[] parseCommandLine(String line, DiagnosticCommand[] options);
    public native boolean NMTIsDetailSupported();
    public native boolean isCDSIncludedInVmBuild();
    public native boolean isJFRIncludedInVmBuild();

    // JDK 8 and 11
    native boolean isClassAlive0(String name);
    public native void runMemoryUnitTests();
    public native boolean NMTChangeTrackingLevel();
    public native void freeMetaspace(ClassLoader loader, long address, long size);
    public native boolean isJavaHeapArchiveSupported();
    public native int aotLibrariesCount();

    // JDK 11
    private native Object[] parseCommandLine0(String line, char delimiter, DiagnosticCommand[] options);
    private native Object getResolvedReferences(Class<?> type);
    public native boolean metaspaceShouldConcurrentCollect();
    public native long metaspaceReserveAlignment();
    public native void assertMatchingSafepointCalls(boolean mutexChecks, boolean callChecks);
    public native boolean supportsConcurrentGCPhaseControl();
    public native String[] getConcurrentGCPhases();
    private native boolean requestConcurrentGCPhase0(String phase);

    // JDK 21 and later
    private native int getMethodDecompileCount0(Executable method);
    private native int getMethodTrapCount0(Executable method, String reason);
    private native int getDeoptCount0(String reason, String action);
    public native boolean isDefaultVMFlag(String name);
    public native int g1CompletedConcurrentMarkCycles();
    public native void forceClassLoaderStatsSafepoint();
    public native boolean handshakeReadMonitors(Thread thread);
    public native boolean setVirtualThreadsNotifyJvmtiMode(boolean enabled);
    private native int getIndyInfoLength0(Class<?> type);
    private native int getIndyCPIndex0(Class<?> type, int index);
    private native int getCDSOffsetForName0(String name);
    private native int getCDSConstantForName0(String name);
    public native int getCDSGenericHeaderMinVersion();
    public native int getCurrentCDSVersion();
    public native boolean isSharedInternedString(String text);
    public native boolean areSharedStringsMapped();
    public native boolean isAsanEnabled();
    public native boolean isUbsanEnabled();
    public native int hostCPUs();

    // JDK 25
    public native long getInUseMonitorCount();
    public native int getLockStackCapacity();
    public native boolean supportsRecursiveLightweightLocking();
    public native void lockAndStuckInSafepoint();
    public native long getMinimumJavaStackSize();
    public native void busyWaitCPUTime(int millis);
    public native boolean cpuSamplerSetOutOfStackWalking(boolean enabled);
    public native void pinObject(Object object);
    public native void unpinObject(Object object);
    public native void decodeNKlassAndAccessKlass(int narrowClass);
    private native int getFieldEntriesLength0(Class<?> type);
    private native int getFieldCPIndex0(Class<?> type, int index);
    private native int getMethodEntriesLength0(Class<?> type);
    private native int getMethodCPIndex0(Class<?> type, int index);
    private native String printClasses0(String pattern, int flags);
    private native String printMethods0(String classPattern, String methodPattern, int flags);
    public native String printString(String text, int maxLength);
    public native long getTotalCommittedBytesInMetaspaceTestContext(long context);
    public native long getTotalUsedBytesInMetaspaceTestContext(long context);
    public native long rootChunkWordSize();
    public native long wordSize();
    public native long rss();
    public native long hostAvailableMemory();
    public native boolean hasExternalSymbolsStripped();
    public native boolean hasLibgraal();
    public native boolean isStatic();
}
