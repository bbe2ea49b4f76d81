package runtime;

import checks.Await;
import checks.Check;
import checks.Together;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import stressctl.Stresser;

/** An interrupt ends every kind of blocking exactly once, whether it comes before, as or after the thread blocks. */
public final class Interrupts {
    private static final long HOUR = TimeUnit.HOURS.toMillis(1);
    private static final List<Check.Action> WAYS = List.of(
            () -> Thread.sleep(HOUR),
            () -> waitOnNew(0),
            () -> waitOnNew(HOUR),
            () -> Thread.currentThread().join(),
            () -> new Semaphore(0).acquire(),
            () -> new SynchronousQueue<>().poll(1, TimeUnit.HOURS),
            Interrupts::park);

    private Interrupts() {}

    private static void waitOnNew(long millis) throws InterruptedException {
        Object monitor = new Object();
        synchronized (monitor) {
            while (true) {
                monitor.wait(millis);
            }
        }
    }

    private static void park() throws InterruptedException {
        while (!Thread.interrupted()) {
            LockSupport.park();
        }
        throw new InterruptedException();
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(random -> {
            int count = 10 * WAYS.size();
            Semaphore ready = new Semaphore(0);
            Thread sleeper = Together.background("sleeper", () -> {
                for (int i = 0; i < count; i++) {
                    ready.release();
                    Check.fails(InterruptedException.class, "an interrupted thread", WAYS.get(i % WAYS.size()));
                    Check.that(!Thread.currentThread().isInterrupted(), "the exception clears the flag");
                }
            });
            for (int i = 0; i < count; i++) {
                Check.that(ready.tryAcquire(1, TimeUnit.MINUTES), "the interrupt wakes the thread");
                if (random.nextBoolean()) {
                    Await.until("the thread blocks", () -> sleeper.getState() != Thread.State.RUNNABLE);
                }
                sleeper.interrupt();
            }
            sleeper.join();
        });
    }
}
