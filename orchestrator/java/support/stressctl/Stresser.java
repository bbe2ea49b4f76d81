package stressctl;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A budget of time for a stress test, so that one program serves as a quick check and as a night's run.
 *
 * <p>System properties scale it: {@code stressctl.stressTime} (milliseconds) replaces the test's own duration,
 * {@code stressctl.iterationFactor} and {@code stressctl.threadFactor} multiply its counts, and {@code stressctl.seed}
 * fixes its random choices. The seed is printed on first use. Any thread may use a stresser.
 *
 * <p>A round that throws in a spawned thread fails the test as an uncaught exception does, whether or not anyone waits
 * for that thread.
 */
public final class Stresser {
    /** One round of a test's work. The generator belongs to the calling thread. */
    @FunctionalInterface
    public interface Round {
        void run(Random random) throws Throwable;
    }

    /** How long the VM's exit waits for rounds that are still going, one of which may be about to fail. */
    private static final long LAST_ROUNDS_MILLIS = 2000;

    private static final double ITERATION_FACTOR = positive("stressctl.iterationFactor", 1);
    private static final double THREAD_FACTOR = positive("stressctl.threadFactor", 1);
    private static final long SEED = readSeed();
    private static final Random SEEDS = new Random(SEED);

    private final long startNanos = System.nanoTime();
    private final long budgetNanos;
    private final AtomicLong rounds = new AtomicLong();
    private final List<Thread> threads = new ArrayList<>();
    /** Registered from the first {@link #spawn} until {@link #finish}. Guarded by {@link #threads}. */
    private Thread exitHook;
    private volatile Throwable failure;
    private volatile boolean stopped;

    static {
        System.out.println("Seed: " + Long.toUnsignedString(SEED));
    }

    /** Starts the clock. The budget is {@code defaultMillis} unless a stress time is set. */
    public Stresser(long defaultMillis) {
        budgetNanos = TimeUnit.MILLISECONDS.toNanos((long) positive("stressctl.stressTime", defaultMillis));
    }

    public static long seed() {
        return SEED;
    }

    /** A new generator. With the same seed, the n-th one gives the same numbers. */
    public static Random random() {
        return new Random(SEEDS.nextLong());
    }

    /** A count of iterations times the iteration factor, and at least 1. */
    public static int iterations(int count) {
        return scale(count, ITERATION_FACTOR);
    }

    /** A count of threads times the thread factor, and at least 1. */
    public static int threads(int count) {
        return scale(count, THREAD_FACTOR);
    }

    /** Whether there is time left, and nothing has failed or called {@link #stop}. */
    public boolean isRunning() {
        return !stopped && System.nanoTime() - startNanos < budgetNanos;
    }

    public void stop() {
        stopped = true;
    }

    /** How many rounds have ended, in all threads. */
    public long rounds() {
        return rounds.get();
    }

    /** Starts {@code threads(count)} threads that each repeat the round, at least once, until the budget is spent. */
    public void spawn(String name, int count, Round round) {
        for (int i = 0; i < threads(count); i++) {
            Random random = random();
            Thread thread = new Thread(() -> loopInSpawnedThread(round, random), name + "-" + i);
            thread.setDaemon(true);
            synchronized (threads) {
                if (exitHook == null) {
                    exitHook = new Thread(this::awaitLastRounds, "stresser-exit");
                    Runtime.getRuntime().addShutdownHook(exitHook);
                }
                thread.start();
                threads.add(thread);
            }
        }
    }

    /** Repeats the round in this thread, at least once, until the budget is spent. Then does {@link #finish}. */
    public void repeat(Round round) throws Throwable {
        try {
            loop(round, random());
        } catch (Throwable thrown) {
            fail(thrown);
        }
        finish();
    }

    /** Waits for the spawned threads, and throws the first failure of any round. */
    public void finish() throws Throwable {
        for (Thread thread : spawned()) {
            // A thread may wait for ever on a partner that has failed.
            while (thread.isAlive() && failure == null) {
                thread.join(100);
            }
        }
        synchronized (threads) {
            if (exitHook != null) {
                Runtime.getRuntime().removeShutdownHook(exitHook);
                exitHook = null;
            }
        }
        if (failure != null) {
            throw failure;
        }
        System.out.println(
                rounds() + " rounds in " + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) + " ms");
    }

    private Thread[] spawned() {
        synchronized (threads) {
            return threads.toArray(new Thread[0]);
        }
    }

    private void loop(Round round, Random random) throws Throwable {
        do {
            round.run(random);
            rounds.incrementAndGet();
        } while (isRunning());
    }

    private void loopInSpawnedThread(Round round, Random random) {
        try {
            loop(round, random);
        } catch (SkippedException skip) {
            // Only main can skip a test, so this waits for finish.
            fail(skip);
        } catch (Throwable thrown) {
            // The harness hears of it first: once the stresser has stopped, main may return.
            try {
                reportAsUncaught(thrown);
            } finally {
                fail(thrown);
            }
        }
    }

    /** The first failure stands, and a skip hides none. */
    private void fail(Throwable thrown) {
        synchronized (threads) {
            if (failure == null || failure instanceof SkippedException) {
                failure = thrown;
            }
        }
        stop();
    }

    /** Runs as the VM exits, if nobody has called {@link #finish}. */
    private void awaitLastRounds() {
        stop();
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LAST_ROUNDS_MILLIS);
        try {
            for (Thread thread : spawned()) {
                if (failure == null) {
                    TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
                }
            }
        } catch (InterruptedException byTheTest) {
            Thread.currentThread().interrupt();
        }
        if (failure instanceof SkippedException) {
            reportAsUncaught(failure);
        }
    }

    private static void reportAsUncaught(Throwable thrown) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
    }

    private static int scale(int count, double factor) {
        return Math.max(1, (int) Math.rint(count * factor));
    }

    private static double positive(String property, double absent) {
        String text = System.getProperty(property);
        if (text == null) {
            return absent;
        }
        try {
            double value = Double.parseDouble(text);
            if (value > 0) {
                return value;
            }
        } catch (NumberFormatException cause) {
            throw new IllegalArgumentException(property + " must be a number, not `" + text + "`", cause);
        }
        throw new IllegalArgumentException(property + " must be above 0, not `" + text + "`");
    }

    /** Takes the 64 bits of a signed or an unsigned number. */
    private static long readSeed() {
        String text = System.getProperty("stressctl.seed");
        try {
            return text == null ? new Random().nextLong() >>> 1 : new BigInteger(text).longValue();
        } catch (NumberFormatException cause) {
            throw new IllegalArgumentException("stressctl.seed must be a whole number, not `" + text + "`", cause);
        }
    }
}
