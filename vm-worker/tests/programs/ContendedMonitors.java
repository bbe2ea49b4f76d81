import java.util.ArrayList;
import java.util.List;

/** Inflated monitors: entries beyond what a lock word counts, wake-ups that must not be lost, and notified threads. */
public class ContendedMonitors {
    interface Blocking {
        void run() throws InterruptedException;
    }

    static final Object LOCK = new Object();
    static long count;
    static int permits;

    static Thread start(Blocking body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (InterruptedException e) {
                System.out.println("interrupted");
            }
        });
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
    }

    static void joinAll(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void nested(Object lock, int depth, Blocking innermost) throws InterruptedException {
        synchronized (lock) {
            if (depth > 1) {
                nested(lock, depth - 1, innermost);
            } else {
                innermost.run();
            }
            if (!Thread.holdsLock(lock)) {
                System.out.println("lost at depth " + depth);
            }
        }
    }

    /** A wait gives up every entry and gets each back, while another thread is queued behind them. */
    static void deepEntries(int depth) throws InterruptedException {
        Object lock = new Object();
        List<Thread> others = new ArrayList<>();
        nested(lock, depth, () -> {
            others.add(start(() -> nested(lock, depth, lock::notify)));
            lock.wait();
            others.add(start(() -> nested(lock, 1, () -> count++)));
            await(others.get(1), Thread.State.BLOCKED);
        });
        joinAll(others);
        System.out.println("depth " + depth + ": " + count + " " + Thread.holdsLock(lock));
    }

    static void increment() {
        synchronized (LOCK) {
            synchronized (LOCK) {
                count++;
            }
        }
    }

    /** Now and then the owner stays so long that spinning fails and the others queue. */
    static void counting() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            threads.add(start(() -> {
                for (int round = 0; round < 30_000; round++) {
                    increment();
                    if (round % 6_000 == 0) {
                        nested(LOCK, 1, () -> Thread.sleep(1));
                    }
                }
            }));
        }
        joinAll(threads);
        System.out.println("counted " + count);
    }

    static void take(long timeout) throws InterruptedException {
        synchronized (LOCK) {
            while (permits == 0) {
                LOCK.wait(timeout);
            }
            permits--;
        }
    }

    /** There is one notification for each permit, so a waiter hangs if one is lost to another's timeout. */
    static void permits() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            long timeout = i % 2;
            threads.add(start(() -> {
                for (int round = 0; round < 200; round++) {
                    take(timeout);
                }
            }));
        }
        for (int round = 0; round < 800; round++) {
            synchronized (LOCK) {
                permits++;
                LOCK.notify();
            }
            Thread.yield();
        }
        joinAll(threads);
        System.out.println("permits left " + permits);
    }

    static void notifiedThreadIsBlocked() throws InterruptedException {
        Thread waiter = start(() -> nested(LOCK, 1, () -> {
            LOCK.wait();
            System.out.println("returned with the flag " + Thread.interrupted());
        }));
        await(waiter, Thread.State.WAITING);
        synchronized (LOCK) {
            LOCK.notify();
            System.out.println("notified: " + waiter.getState());
            waiter.interrupt();
            System.gc();
        }
        waiter.join();
    }

    public static void main(String[] args) throws InterruptedException {
        for (int depth : new int[] {1, 2, 127, 128, 129, 130, 400}) {
            deepEntries(depth);
        }
        counting();
        permits();
        notifiedThreadIsBlocked();
    }
}
