import java.util.concurrent.atomic.AtomicLong;
import stressctl.Stresser;

/** A test passes when main returns and no thread has thrown. To see it fail, remove {@code synchronized}. */
public final class SharedCounter {
    private static long count;

    private SharedCounter() {}

    private static synchronized void increment() {
        long before = count;
        Thread.yield();
        count = before + 1;
    }

    public static void main(String[] args) throws Throwable {
        AtomicLong expected = new AtomicLong();
        Stresser.Round round = random -> {
            increment();
            expected.incrementAndGet();
        };
        // It runs for 300 ms, or for as long as --stress-time says.
        Stresser stresser = new Stresser(300);
        stresser.spawn("counter", 3, round);
        stresser.repeat(round);
        if (count != expected.get()) {
            throw new AssertionError("counted " + count + " of " + expected + " increments");
        }
    }
}
