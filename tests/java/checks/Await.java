package checks;

import java.lang.ref.Reference;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for what must happen in the end. The limit is there to name what never did, not to time it. */
public final class Await {
    private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(90);

    private Await() {}

    public static void until(String claim, BooleanSupplier holds) {
        repeating(() -> LockSupport.parkNanos(200_000), claim, holds);
    }

    public static void state(Thread thread, Thread.State state) {
        until(thread.getName() + " becomes " + state, () -> thread.getState() == state);
    }

    /** Asks for full collections until the claim holds. */
    public static void collecting(String claim, BooleanSupplier holds) {
        repeating(() -> {
            System.gc();
            LockSupport.parkNanos(5_000_000);
        }, claim, holds);
    }

    public static void cleared(String claim, List<? extends Reference<?>> references) {
        collecting(claim, () -> references.stream().allMatch(reference -> reference.refersTo(null)));
    }

    public static void repeating(Runnable step, String claim, BooleanSupplier holds) {
        long start = System.nanoTime();
        while (!holds.getAsBoolean()) {
            Check.that(System.nanoTime() - start < LIMIT_NANOS, claim);
            step.run();
        }
    }
}
