import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Contended, nested and waited-on monitors, parking, interrupts and the thread states they lead to. */
public class Monitors {
    interface Blocking {
        void run() throws InterruptedException;
    }

    static final Object LOCK = new Object();
    static int staticCount;
    static int turn;
    long count;

    static Thread start(Blocking body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (InterruptedException e) {
                System.out.println("  interrupted, flag " + Thread.currentThread().isInterrupted());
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

    static synchronized void bumpStatic() {
        staticCount++;
    }

    synchronized void nested(int depth, Blocking innermost) throws InterruptedException {
        count++;
        if (depth == 0) {
            innermost.run();
        } else {
            nested(depth - 1, innermost);
        }
    }

    static void contention() throws InterruptedException {
        Monitors shared = new Monitors();
        int hash = shared.hashCode();
        List<Thread> threads = new ArrayList<>();
        for (int t = 0; t < 4; t++) {
            threads.add(start(() -> {
                for (int i = 0; i < 10_000; i++) {
                    shared.nested(i & 3, Monitors::bumpStatic);
                }
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(shared.count + " " + staticCount + ", hash kept " + (hash == shared.hashCode()));
    }

    static void takeTurns(int parity) throws InterruptedException {
        for (int i = 0; i < 200; i++) {
            synchronized (LOCK) {
                while (turn % 2 != parity) {
                    LOCK.wait();
                }
                turn++;
                LOCK.notify();
            }
        }
    }

    /** A wait gives up every level of a deep recursion, and takes them all back. */
    static void deepWait() throws InterruptedException {
        Monitors deep = new Monitors();
        Thread waiter = start(() -> deep.nested(300, deep::wait));
        await(waiter, Thread.State.WAITING);
        synchronized (deep) {
            deep.notifyAll();
            await(waiter, Thread.State.BLOCKED);
        }
        waiter.join();
        deep.nested(0, () -> System.out.println("depth " + deep.count + " " + waiter.getState()));
    }

    static void interrupt(String title, Thread.State state, Blocking body) throws InterruptedException {
        System.out.println(title);
        Thread thread = start(body);
        await(thread, state);
        thread.interrupt();
        thread.join();
    }

    public static void main(String[] args) throws InterruptedException {
        contention();
        Thread odd = start(() -> takeTurns(1));
        takeTurns(0);
        odd.join();
        System.out.println("turns " + turn);
        deepWait();

        Monitors idle = new Monitors();
        interrupt("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interrupt("wait", Thread.State.TIMED_WAITING, () -> idle.nested(1, () -> idle.wait(3_600_000)));
        interrupt("join", Thread.State.WAITING, Thread.currentThread()::join);
        interrupt("park", Thread.State.WAITING, () -> {
            while (!Thread.currentThread().isInterrupted()) {
                LockSupport.park();
            }
            LockSupport.park();
            System.out.println("  the flag stays set until a sleep");
            Thread.sleep(0);
        });

        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
        LockSupport.parkNanos(1000);
        LockSupport.parkUntil(System.currentTimeMillis() + 1);
        idle.nested(0, () -> idle.wait(1));
        try {
            idle.wait();
        } catch (IllegalMonitorStateException e) {
            System.out.println("not the owner: " + Thread.holdsLock(idle));
        }
    }
}
