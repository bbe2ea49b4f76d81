import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** The thread MXBean: who holds and awaits which lock, deadlocks, CPU time and allocation. */
public class ThreadBeans {
    private static final com.sun.management.ThreadMXBean BEAN =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static byte[] kept;

    /** Takes one lock, and once its partner has one too, wants the partner's. */
    static final class Rival extends Thread {
        private final CountDownLatch bothHoldOne;
        private final List<Object> locks;

        Rival(String name, CountDownLatch bothHoldOne, Object first, Object second) {
            super(name);
            this.bothHoldOne = bothHoldOne;
            locks = List.of(first, second);
            setDaemon(true);
        }

        @Override
        public void run() {
            take(0);
        }

        private void take(int index) {
            Object wanted = locks.get(index);
            if (wanted instanceof ReentrantLock lock) {
                lock.lock();
                goOn();
            } else {
                synchronized (wanted) {
                    goOn();
                }
            }
        }

        private void goOn() {
            bothHoldOne.countDown();
            while (bothHoldOne.getCount() > 0) {
                Thread.yield();
            }
            take(1);
        }

        boolean isStuck() {
            return locks.get(1) instanceof ReentrantLock lock
                    ? lock.hasQueuedThread(this) && getState() == State.WAITING : getState() == State.BLOCKED;
        }
    }

    static void deadlock(String name, Object first, Object second) throws InterruptedException {
        CountDownLatch latch = new CountDownLatch(2);
        List<Rival> rivals = List.of(new Rival(name + 1, latch, first, second), new Rival(name
                + 2, latch, second, first));
        rivals.forEach(Thread::start);
        // A moment's block on a class's initialization is not the deadlock.
        while (!rivals.stream().allMatch(Rival::isStuck) || names(BEAN.findDeadlockedThreads()).indexOf(name) < 0) {
            Thread.sleep(5);
        }
        System.out.println(names(BEAN.findMonitorDeadlockedThreads()) + " " + names(BEAN.findDeadlockedThreads()));
        for (ThreadInfo info : BEAN.getThreadInfo(rivals.stream().mapToLong(Thread::getId).toArray(), true, true)) {
            System.out.println(info.getThreadName() + " " + info.getThreadState() + " on "
                    + info.getLockInfo().getClassName() + " of " + info.getLockOwnerName() + ", owns "
                    + info.getLockedSynchronizers().length + " synchronizers, at "
                    + info.getStackTrace()[0].getMethodName());
            for (MonitorInfo monitor : info.getLockedMonitors()) {
                System.out.println("  " + monitor.getClassName() + " in " + monitor.getLockedStackFrame());
            }
        }
    }

    static String names(long[] ids) {
        return ids == null ? "none" : Arrays.stream(BEAN.getThreadInfo(ids))
                .map(ThreadInfo::getThreadName).sorted().toList().toString();
    }

    public static void main(String[] args) throws InterruptedException {
        long self = Thread.currentThread().getId();
        int live = BEAN.getThreadCount();
        System.out.println(names(BEAN.findDeadlockedThreads()) + " " + BEAN.getThreadInfo(Long.MAX_VALUE) + " "
                + BEAN.getThreadCpuTime(Long.MAX_VALUE) + " " + BEAN.getThreadInfo(self, 2).getStackTrace().length);
        Runnable inLambda = () -> System.out.println("hidden frames are shown: "
                + Arrays.toString(BEAN.getThreadInfo(self, 10).getStackTrace()).contains("$$Lambda"));
        inLambda.run();
        deadlock("mixed", new StringBuilder(), new ReentrantLock());
        deadlock("monitors", new int[0], new Object());
        System.out.println((BEAN.getThreadCount() - live) + " more, listed: "
                + (BEAN.dumpAllThreads(false, false).length == BEAN.getAllThreadIds().length));

        long before = BEAN.getCurrentThreadCpuTime();
        Thread.sleep(200);
        long asleep = BEAN.getThreadCpuTime(self) - before;
        System.out.println("sleep takes little CPU: " + (asleep > 0 && asleep < 150_000_000));

        long allocated = BEAN.getCurrentThreadAllocatedBytes();
        for (int size : new int[] {1 << 6, 1 << 11, 1 << 20}) {
            for (int total = 0; total < 4 << 20; total += size) {
                kept = new byte[size];
            }
        }
        System.out.println((BEAN.getThreadAllocatedBytes(self) - allocated >> 20) + " MB allocated");
    }
}
