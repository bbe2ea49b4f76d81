package stressctl.bench;

import com.sun.management.ThreadMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

/** Reads what the whole VM has allocated and collected so far. */
final class HeapMeter {
    private final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    /** It also counts threads that have ended. Null where it is missing, and on JDK 8, whose sum is wrong. */
    private final Method total = Arrays.stream(ThreadMXBean.class.getMethods())
            .filter(method -> method.getName().equals("getTotalThreadAllocatedBytes"))
            .filter(method -> !System.getProperty("java.specification.version").equals("1.8"))
            .findAny()
            .orElse(null);

    static final class Reading {
        long nanos;
        long collections;
        long collectionMillis;
        /** Negative if the VM does not count them. */
        long bytes;
    }

    private HeapMeter() {}

    /** Null in a VM without the module {@code jdk.management}. */
    static HeapMeter open() {
        try {
            HeapMeter meter = new HeapMeter();
            // The first reading loads classes, which must not count as the benchmark's allocation.
            meter.read();
            return meter;
        } catch (LinkageError | ReflectiveOperationException | ClassCastException unavailable) {
            return null;
        }
    }

    Reading read() throws ReflectiveOperationException {
        Reading reading = new Reading();
        for (GarbageCollectorMXBean collector : collectors) {
            reading.collections += collector.getCollectionCount();
            reading.collectionMillis += collector.getCollectionTime();
        }
        reading.bytes = allocatedBytes();
        reading.nanos = System.nanoTime();
        return reading;
    }

    private long allocatedBytes() throws ReflectiveOperationException {
        if (!threads.isThreadAllocatedMemorySupported() || !threads.isThreadAllocatedMemoryEnabled()) {
            return -1;
        }
        if (total != null) {
            return (Long) total.invoke(threads);
        }
        long sum = 0;
        for (long bytes : threads.getThreadAllocatedBytes(threads.getAllThreadIds())) {
            sum += Math.max(bytes, 0);
        }
        return sum;
    }
}
