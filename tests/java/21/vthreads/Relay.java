package vthreads;

import checks.Check;
import checks.Garbage;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import stressctl.Stresser;

/** Virtual threads pass permits around a ring. Their frames survive each park, while objects move and code changes. */
public final class Relay {
    private static final int RUNNERS = 40;
    private static final int LAPS = 50;

    private Relay() {}

    static void race() throws Throwable {
        Semaphore[] turns = Stream.generate(() -> new Semaphore(0)).limit(RUNNERS).toArray(Semaphore[]::new);
        turns[0].release();
        turns[RUNNERS / 2].release();
        Crowd.virtual(RUNNERS, index -> {
            Thread self = Thread.currentThread();
            Random random = Stresser.random();
            for (int lap = 0; lap < 2 * LAPS; lap++) {
                Descent.through(random.nextInt(24), random.nextLong(), turns[index]::acquire);
                Check.same(self, Thread.currentThread(), "the current thread after a park");
                turns[(index + 1) % RUNNERS].release();
            }
        }).join();
        Check.equal(2, Stream.of(turns).mapToInt(Semaphore::availablePermits).sum(), "permits in the ring");
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1000);
        Garbage.during(stresser);
        stresser.repeat(random -> race());
    }
}
