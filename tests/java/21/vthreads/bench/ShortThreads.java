package vthreads.bench;

import bench.Workload;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

/** Starts 10,000 virtual threads that each yield once, and waits for them. */
public final class ShortThreads extends Workload {
    private static final int THREADS = 10_000;

    @Override
    public long run() throws InterruptedException {
        CountDownLatch ended = new CountDownLatch(THREADS);
        LongAdder sum = new LongAdder();
        for (int i = 0; i < THREADS; i++) {
            int own = i;
            Thread.startVirtualThread(() -> {
                Thread.yield();
                sum.add(own);
                ended.countDown();
            });
        }
        ended.await();
        return sum.sum();
    }
}
