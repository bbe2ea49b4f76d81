package runtime;

import checks.Await;
import checks.Check;
import checks.Together;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import stressctl.Stresser;

/** The thread bean finds exactly the threads in a cycle of monitors or of locks, and says who waits for whom. */
public final class DeadlockDetection {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private DeadlockDetection() {}

    private static long[] sorted(long[] ids) {
        return ids == null ? new long[0] : Arrays.stream(ids).sorted().toArray();
    }

    private static void checkCycle(Thread[] ring, Object[] wanted, Supplier<long[]> finder) {
        long[] ids = sorted(Arrays.stream(ring).mapToLong(Thread::getId).toArray());
        Await.until("the cycle is found", () -> Arrays.equals(ids, sorted(finder.get())));
        for (int i = 0; i < ring.length; i++) {
            int next = (i + 1) % ring.length;
            ThreadInfo info = THREADS.getThreadInfo(new long[] {ring[i].getId()}, true, true)[0];
            Check.equal(ring[next].getId(), info.getLockOwnerId(), "the thread that is waited for");
            if (wanted == null) {
                Check.equal(1, info.getLockedSynchronizers().length, "locks held");
            } else {
                Check.same(Thread.State.BLOCKED, info.getThreadState(), "the state");
                Check.equal(wanted[next].hashCode(), info.getLockInfo().getIdentityHashCode(),
                        "the monitor that is waited for");
                Check.equal(wanted[i].hashCode(), info.getLockedMonitors()[0].getIdentityHashCode(),
                        "the monitor that is held");
            }
        }
    }

    private static void lockCycle(int size) throws InterruptedException {
        Lock[] locks = Stream.generate(ReentrantLock::new).limit(size).toArray(Lock[]::new);
        CyclicBarrier holding = new CyclicBarrier(size);
        Thread[] ring = new Thread[size];
        // No thread unlocks, so each stays blocked until its own interrupt.
        Arrays.setAll(ring, i -> Together.background("lock-" + i, () -> {
            locks[i].lock();
            holding.await();
            Check.fails(InterruptedException.class, "a deadlocked thread", locks[(i + 1) % size]::lockInterruptibly);
        }));
        checkCycle(ring, null, THREADS::findDeadlockedThreads);
        Check.same(null, THREADS.findMonitorDeadlockedThreads(), "monitor deadlocks, when only locks are");
        for (Thread thread : ring) {
            thread.interrupt();
            thread.join();
        }
        Check.same(null, THREADS.findDeadlockedThreads(), "deadlocks once the cycle is broken");
    }

    /** This one cannot be undone, so it comes last. */
    private static void monitorCycle(int size) {
        Object[] monitors = Stream.generate(Object::new).limit(size).toArray();
        CyclicBarrier holding = new CyclicBarrier(size);
        Thread[] ring = new Thread[size];
        Arrays.setAll(ring, i -> Together.background("monitor-" + i, () -> {
            synchronized (monitors[i]) {
                holding.await();
                synchronized (monitors[(i + 1) % size]) {
                    throw new AssertionError("two threads hold one monitor");
                }
            }
        }));
        checkCycle(ring, monitors, THREADS::findMonitorDeadlockedThreads);
        checkCycle(ring, monitors, THREADS::findDeadlockedThreads);
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(600).repeat(random -> lockCycle(2 + random.nextInt(4)));
        monitorCycle(3);
    }
}
