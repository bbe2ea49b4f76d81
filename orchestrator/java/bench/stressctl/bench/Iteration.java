package stressctl.bench;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** One timed stretch. Threads work untimed before and after it, so that each is timed only under the load of all. */
final class Iteration {
    private final int threads;
    private final Loop.Signal allStarted = new Loop.Signal();
    private final Loop.Signal timeIsUp = new Loop.Signal();
    private final Loop.Signal allFinished = new Loop.Signal();
    private final AtomicInteger started = new AtomicInteger();
    private final AtomicInteger finished = new AtomicInteger();
    private final CountDownLatch timing = new CountDownLatch(1);
    private final CountDownLatch aborted = new CountDownLatch(1);

    Iteration(int threads) {
        this.threads = threads;
    }

    /** One thread's part. Returns its nanoseconds for an operation. */
    double work(Object[] objects) throws Throwable {
        try {
            keepBusy(started, allStarted, objects);
            timing.countDown();
            long start = System.nanoTime();
            long operations = Loop.until(timeIsUp, objects);
            long nanos = System.nanoTime() - start;
            keepBusy(finished, allFinished, objects);
            return (double) Math.max(nanos, 1) / operations;
        } catch (Throwable thrown) {
            allStarted.isRaised = true;
            allFinished.isRaised = true;
            aborted.countDown();
            timing.countDown();
            throw thrown;
        }
    }

    /** The clock's part. */
    void time(long millis) throws InterruptedException {
        timing.await();
        aborted.await(millis, TimeUnit.MILLISECONDS);
        timeIsUp.isRaised = true;
    }

    private void keepBusy(AtomicInteger arrived, Loop.Signal all, Object[] objects) throws Throwable {
        if (arrived.incrementAndGet() == threads) {
            all.isRaised = true;
        } else {
            Loop.until(all, objects);
        }
    }
}
