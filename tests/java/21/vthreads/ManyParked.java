package vthreads;

import checks.Check;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import stressctl.Stresser;

/** Parks 50,000 virtual threads at once, times the iteration factor. They take heap, and no OS thread. */
public final class ManyParked {
    private ManyParked() {}

    public static void main(String[] args) throws Throwable {
        int count = Stresser.iterations(50_000);
        CountDownLatch arrived = new CountDownLatch(count);
        CountDownLatch released = new CountDownLatch(1);
        LongAdder sum = new LongAdder();
        Crowd crowd = Crowd.virtual(count, index -> {
            arrived.countDown();
            released.await();
            sum.add(index);
        });
        arrived.await();
        System.gc();
        int platformThreads = ManagementFactory.getThreadMXBean().getThreadCount();
        Check.that(platformThreads < Runtime.getRuntime().availableProcessors() + 20, "there are few platform threads");
        long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        System.out.println(count + " threads are parked in " + (used >> 20) + " MiB");
        released.countDown();
        crowd.join();
        Check.equal((long) count * (count - 1) / 2, sum.sum(), "the sum of all indices");
    }
}
