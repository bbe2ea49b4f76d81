package gc;

import checks.Await;
import checks.Check;
import checks.Garbage;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import stressctl.Stresser;

/**
 * The runtime and the management beans report a heap that grows with live data, shrinks without, and keeps its limit.
 */
public final class HeapAccounting {
    private static final int MEGABYTES = 12;

    private static byte[][] live;

    private HeapAccounting() {}

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans()
                .stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }

    private static long usedAfterCollection() {
        long before = collections();
        System.gc();
        Check.that(collections() > before, "an explicit collection is counted");
        MemoryUsage usage = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        Check.that(usage.getUsed() <= usage.getCommitted() && usage.getCommitted() <= usage.getMax(),
                "the sizes nest: " + usage);
        Check.equal(Runtime.getRuntime().maxMemory(), usage.getMax(), "the bean's limit");
        return usage.getUsed();
    }

    public static void main(String[] args) throws Throwable {
        long limit = Long.parseLong(args[0]) << 20;
        int piece = Integer.parseInt(args[1]);
        long reported = Runtime.getRuntime().maxMemory();
        Check.that(reported <= limit && reported >= limit / 2, "the limit follows -Xmx");
        Check.that(
                ManagementFactory.getMemoryPoolMXBeans().stream().anyMatch(pool -> pool.getType() == MemoryType.HEAP),
                "a pool is the heap's");
        new Stresser(500).repeat(random -> {
            long empty = usedAfterCollection();
            live = new byte[(MEGABYTES << 20) / piece][piece];
            long full = usedAfterCollection();
            Check.that(full - empty > (MEGABYTES << 20) * 0.75, "live data is counted");
            live = null;
            Await.until(
                    "dead data is no longer counted", () -> full - usedAfterCollection() > (MEGABYTES << 20) * 0.75);

            long before = collections();
            Garbage.allocate((int) (2 * limit >> 10));
            Check.that(collections() > before, "a collection that allocation causes is counted");
        });
    }
}
