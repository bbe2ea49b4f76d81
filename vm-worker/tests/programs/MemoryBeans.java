// flags: -Xmx64m -XX:MaxJavaStackTraceDepth=500
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** The MXBeans of memory, collectors, classes and flags, in what holds whatever the collector. */
public class MemoryBeans {
    static byte[] kept;

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static void pools() {
        kept = new byte[16 << 20];
        long before = collections();
        System.gc();
        long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        System.out.println("collected: " + (collections() > before) + ", 16 MB kept: " + (used >> 24));
        List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans();
        for (String name : List.of("Metaspace", "Code")) {
            System.out.println(name + " " + pools.stream().anyMatch(pool -> pool.getName().startsWith(name)
                    && pool.getType() == MemoryType.NON_HEAP && pool.getCollectionUsage() == null));
        }
        System.out.println("managed: " + pools.stream().allMatch(pool -> pool.getMemoryManagerNames().length > 0));
        kept = null;
        System.gc();
        long peaks = pools.stream().filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getPeakUsage().getUsed()).sum();
        System.out.println("the peak is remembered: " + (peaks >= 16 << 20));
    }

    static void notifications() throws InterruptedException {
        CountDownLatch collected = new CountDownLatch(1);
        CountDownLatch exceeded = new CountDownLatch(1);
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector).addNotificationListener((notification, none) -> {
                var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
                if (info.getGcCause().equals("System.gc()") && !info.getGcInfo().getMemoryUsageAfterGc().isEmpty()) {
                    collected.countDown();
                }
            }, null, null);
        }
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
                .addNotificationListener((notification, none) -> exceeded.countDown(), null, null);
        ManagementFactory.getMemoryPoolMXBeans().stream().filter(MemoryPoolMXBean::isCollectionUsageThresholdSupported)
                .forEach(pool -> pool.setCollectionUsageThreshold(1));
        System.gc();
        collected.await();
        exceeded.await();
        System.out.println("told of the collection and of the threshold");
    }

    /** Each round raises the threshold above the usage and passes it at once, with the bean still exceeding the last. */
    static void raisedThresholds() throws InterruptedException {
        MemoryPoolMXBean heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findFirst().get();
        List<byte[]> kept = new ArrayList<>();
        for (int round = 1; round <= 3; round++) {
            System.gc();
            heap.setUsageThreshold(heap.getUsage().getUsed() + (2 << 20));
            kept.add(new byte[5 << 20]);
            System.gc();
            while (heap.getUsageThresholdCount() < round) {
                Thread.sleep(5);
            }
        }
        System.out.println("told of " + kept.size() + " thresholds");
    }

    static void options() {
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        bean.setVMOption("ShowCodeDetailsInExceptionMessages", "false");
        for (String name : List.of("MaxJavaStackTraceDepth", "ShowCodeDetailsInExceptionMessages", "ErrorFile",
                "CompileThresholdScaling", "CodeCacheSegmentSize", "NoSuchFlag")) {
            try {
                var option = bean.getVMOption(name);
                System.out.println(name.startsWith("Compile") ? Double.parseDouble(option.getValue()) > 0 : option);
            } catch (IllegalArgumentException unknown) {
                System.out.println(unknown.getMessage());
            }
        }
        System.out.println(bean.getDiagnosticOptions().stream()
                .anyMatch(option -> option.getName().startsWith("ShowCode")));
    }

    public static void main(String[] args) throws InterruptedException {
        pools();
        notifications();
        raisedThresholds();
        options();
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        Object fresh = new Object() {};
        System.out.println(fresh.getClass().getName() + " is counted: "
                + (classes.getTotalLoadedClassCount() > loaded));
    }
}
