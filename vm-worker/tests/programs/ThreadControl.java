import java.util.concurrent.locks.LockSupport;

/** Suspending, resuming, stopping, listing and parking threads. */
@SuppressWarnings({"deprecation", "removal"})
public class ThreadControl {
    static volatile long turns;

    static void awaitProgress() {
        for (long before = turns; turns < before + 100;) {
            Thread.yield();
        }
    }

    static void controlBusyThread() throws InterruptedException {
        Thread busy = new Thread(() -> {
            try {
                while (true) {
                    turns++;
                }
            } catch (ThreadDeath death) {
                System.out.println("caught " + death);
            }
        });
        busy.start();
        System.out.println("listed at once: " + Thread.getAllStackTraces().containsKey(busy));
        awaitProgress();
        busy.suspend();
        long whenSuspended = turns;
        System.gc();
        Thread.sleep(20);
        System.out.println("stood still: " + (turns == whenSuspended));
        busy.resume();
        awaitProgress();
        busy.stop();
        busy.join();
        System.out.println("listed after its end: " + Thread.getAllStackTraces().containsKey(busy));
    }

    static void stopEarly() throws InterruptedException {
        Thread unborn = new Thread(() -> System.out.println("unreachable"));
        unborn.stop();
        unborn.start();
        unborn.join();
        System.out.println(unborn.getState());
        try {
            Thread.currentThread().stop();
        } catch (ThreadDeath death) {
            System.out.println("stopped itself");
        }
    }

    static void waitBriefly() throws InterruptedException {
        LockSupport.parkUntil(0);
        LockSupport.parkUntil(System.currentTimeMillis() + 5);
        LockSupport.unpark(Thread.currentThread());
        LockSupport.parkUntil(Long.MAX_VALUE);
        Thread.sleep(0);
        try {
            Thread.sleep(-1);
        } catch (IllegalArgumentException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        // Later libraries cannot stop or suspend a thread.
        if (Runtime.version().feature() < 21) {
            controlBusyThread();
            stopEarly();
        }
        waitBriefly();
    }
}
