package checks;

import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CyclicBarrier;

/** Sets threads off at the same moment, to make them race. */
public final class Together {
    @FunctionalInterface
    public interface Part {
        void run(int index) throws Throwable;
    }

    private Together() {}

    /** Returns when every part has ended, or throws as soon as one has thrown. */
    public static void run(int count, Part part) throws Throwable {
        CyclicBarrier start = new CyclicBarrier(count);
        BlockingQueue<Optional<Throwable>> outcomes = new ArrayBlockingQueue<>(count);
        for (int i = 0; i < count; i++) {
            int index = i;
            background("part-" + i, () -> {
                try {
                    start.await();
                    part.run(index);
                    outcomes.add(Optional.empty());
                } catch (Throwable thrown) {
                    outcomes.add(Optional.of(thrown));
                }
            });
        }
        for (int i = 0; i < count; i++) {
            Optional<Throwable> failure = outcomes.take();
            if (failure.isPresent()) {
                throw failure.get();
            }
        }
    }

    /** Starts a daemon thread. What the action throws goes uncaught, which fails the test. */
    public static Thread background(String name, Check.Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable thrown) {
                throw new AssertionError(name + " failed", thrown);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
