package vthreads;

import checks.Together;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Threads that end together. Whoever joins them gets the first failure, even if the others then hang. */
final class Crowd {
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();

    static Crowd virtual(int count, Together.Part part) {
        return new Crowd().add(Thread.ofVirtual(), count, part);
    }

    /** Each part gets its thread's index in the whole crowd. */
    Crowd add(Thread.Builder builder, int count, Together.Part part) {
        for (int i = 0; i < count; i++) {
            int index = threads.size();
            threads.add(builder.start(() -> {
                try {
                    part.run(index);
                } catch (Throwable thrown) {
                    failure.compareAndSet(null, thrown);
                }
            }));
        }
        return this;
    }

    List<Thread> threads() {
        return threads;
    }

    void join() throws Throwable {
        for (Thread thread : threads) {
            while (thread.isAlive() && failure.get() == null) {
                thread.join(100);
            }
        }
        if (failure.get() != null) {
            throw failure.get();
        }
    }
}
