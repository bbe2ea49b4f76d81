import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** Prints a line once two threads are deadlocked, one on a monitor and one on a lock, and a third waits. */
public class Stuck {
    private static final Object MONITOR = new StringBuilder();
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final CountDownLatch BOTH_HOLD_ONE = new CountDownLatch(2);

    private static void meet() {
        BOTH_HOLD_ONE.countDown();
        while (BOTH_HOLD_ONE.getCount() > 0) {
            Thread.onSpinWait();
        }
    }

    private static void monitorFirst() {
        synchronized (MONITOR) {
            meet();
            LOCK.lock();
        }
    }

    private static void lockFirst() {
        LOCK.lock();
        meet();
        // On one line, because HotSpot's interpreter reports a blocked thread at the next instruction.
        synchronized (MONITOR) { throw new AssertionError("there was no deadlock"); }
    }

    private static synchronized void waitForEver() {
        try {
            Stuck.class.wait();
        } catch (InterruptedException interrupt) {
            throw new AssertionError(interrupt);
        }
    }

    private static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        Thread parked = start("stuck parked", Stuck::monitorFirst);
        Thread blocked = start("stuck blocked", Stuck::lockFirst);
        Thread waiting = start("stuck waiting", Stuck::waitForEver);
        while (!LOCK.hasQueuedThreads() || parked.getState() != Thread.State.WAITING
                || blocked.getState() != Thread.State.BLOCKED || waiting.getState() != Thread.State.WAITING) {
            Thread.sleep(5);
        }
        System.out.println("stuck");
        System.in.read();
    }
}
