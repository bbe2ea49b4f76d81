package runtime;

import checks.Check;
import checks.Together;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import stressctl.Stresser;

/** No notification is lost, to a timeout or to an interrupt: every permit that is given is taken (JLS 17.2.4). */
public final class WaitAndNotify {
    private static final int PERMITS_EACH = 200;

    private final Object returned = new Object();
    private int permits;
    private int taken;

    private WaitAndNotify() {}

    private synchronized void take(long timeoutMillis) {
        while (permits == 0) {
            try {
                wait(timeoutMillis);
            } catch (InterruptedException interrupted) {
                Check.that(Thread.holdsLock(this), "an interrupted wait ends with the monitor held");
            }
        }
        permits--;
    }

    private void consume(long timeoutMillis) {
        for (int i = 0; i < PERMITS_EACH; i++) {
            take(timeoutMillis);
            synchronized (returned) {
                taken++;
                returned.notifyAll();
            }
        }
    }

    /** Each permit is taken before the next is given, so a later notification cannot cover for a lost one. */
    private void give(int ordinal) throws InterruptedException {
        synchronized (this) {
            permits++;
            notify();
        }
        synchronized (returned) {
            long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
            while (taken < ordinal) {
                Check.that(System.nanoTime() < deadline, "a waiting thread hears of the permit");
                returned.wait(1000);
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(random -> {
            WaitAndNotify gate = new WaitAndNotify();
            Thread[] consumers = new Thread[Stresser.threads(3)];
            Arrays.setAll(consumers,
                    index -> Together.background("consumer-" + index, () -> gate.consume(index % 3 == 2 ? 1 : 0)));
            for (int ordinal = 1; ordinal <= consumers.length * PERMITS_EACH; ordinal++) {
                if (random.nextInt(4) == 0) {
                    consumers[random.nextInt(consumers.length)].interrupt();
                }
                gate.give(ordinal);
            }
            for (Thread consumer : consumers) {
                consumer.join();
            }
            Check.equal(0, gate.permits, "permits left");
        });
    }
}
