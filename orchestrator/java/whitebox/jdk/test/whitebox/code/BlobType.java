package jdk.test.whitebox.code;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.EnumSet;
import jdk.test.whitebox.WhiteBox;

/** A segment of the code cache, or the whole of one that has no segments. In the order of the VM's numbers. */
public enum BlobType {
    MethodNonProfiled("CodeHeap 'non-profiled nmethods'", "NonProfiledCodeHeapSize"),
    MethodProfiled("CodeHeap 'profiled nmethods'", "ProfiledCodeHeapSize"),
    NonNMethod("CodeHeap 'non-nmethods'", "NonNMethodCodeHeapSize"),
    All("CodeCache", "ReservedCodeCacheSize");

    public final int id = ordinal();
    public final String beanName;
    public final String sizeOptionName;

    BlobType(String beanName, String sizeOptionName) {
        this.beanName = beanName;
        this.sizeOptionName = sizeOptionName;
    }

    /** The segments that this VM has, by its flags. */
    public static EnumSet<BlobType> getAvailable() {
        WhiteBox vm = WhiteBox.getWhiteBox();
        if (!vm.getBooleanVMFlag("SegmentedCodeCache")) {
            return EnumSet.of(All);
        }
        if (System.getProperty("java.vm.info").startsWith("interpreted")) {
            return EnumSet.of(NonNMethod);
        }
        boolean profiles = vm.getBooleanVMFlag("TieredCompilation") && vm.getIntxVMFlag("TieredStopAtLevel") > 1;
        return profiles ? EnumSet.range(MethodNonProfiled, NonNMethod) : EnumSet.of(MethodNonProfiled, NonNMethod);
    }

    /** The segment's pool, or null if this VM has no such segment. */
    public MemoryPoolMXBean getMemoryPool() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals(beanName)).findFirst().orElse(null);
    }

    /** The bytes reserved for the segment. */
    public long getSize() {
        return WhiteBox.getWhiteBox().getUintxVMFlag(sizeOptionName);
    }
}
