package stressctl.litmus;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Races the actors over arrays of states, an epoch at a time.
 *
 * <p>Actors meet at a barrier after each stride of samples, which keeps them close enough to collide, and are not
 * synchronized within it. The barriers also publish the new states, and order the arbiter after the actors. Each
 * actor's thread makes and counts a share of the samples.
 */
final class Continuous implements Sampler {
    private static final int STRIDE = 256;
    private static final int LARGEST_EPOCH = 32 * STRIDE;

    /** Epochs grow only while they are this quick, which also bounds the memory that their states take. */
    private static final long QUICK_EPOCH = TimeUnit.MILLISECONDS.toNanos(2);

    /** About a millisecond's worth. A partner that takes longer has lost its CPU, perhaps to this thread. */
    private static final int SPINS_BEFORE_YIELD = 1 << 20;

    private final TestClass test;
    private final Crew crew;
    private final Tally tally;
    private final Object receiver;
    private final List<Sweep> actors = new ArrayList<>();
    private final Sweep arbiter;
    private final Maker stateMaker;
    private final Maker resultMaker;
    private final Object[] states = new Object[LARGEST_EPOCH];
    private final Object[] results = new Object[LARGEST_EPOCH];
    private final AtomicLong arrivals = new AtomicLong();

    /** The first actor's thread writes these before an epoch's last barrier, and all read them after it. */
    private int epoch = 1;
    private boolean isOver;

    Continuous(TestClass test, Crew crew, Tally tally) throws ReflectiveOperationException {
        this.test = test;
        this.crew = crew;
        this.tally = tally;
        receiver = test.newReceiver();
        for (Method actor : test.actors) {
            actors.add(Sweep.of(test, actor));
        }
        arbiter = test.arbiter == null ? null : Sweep.of(test, test.arbiter);
        stateMaker = Maker.of(test.state);
        resultMaker = Maker.of(test.result);
    }

    @Override
    public List<Method> codeOf(int actor) throws NoSuchMethodException {
        return Arrays.asList(actors.get(actor).loop(), test.actors.get(actor));
    }

    @Override
    public boolean sampleFor(long nanos) throws Throwable {
        long deadline = System.nanoTime() + nanos;
        crew.run(actor -> {
            do {
                runEpoch(actor, deadline);
            } while (!isOver);
        });
        return true;
    }

    private void runEpoch(int actor, long deadline) {
        long start = System.nanoTime();
        int size = epoch;
        int from = size * actor / crew.size();
        int to = size * (actor + 1) / crew.size();
        fill(states, stateMaker, from, to);
        fill(results, resultMaker, from, to);
        meet();
        Sweep sweep = actors.get(actor);
        for (int first = 0; first < size; first += STRIDE) {
            sweep.run(receiver, states, results, first, Math.min(first + STRIDE, size));
            meet();
        }
        if (arbiter != null && from < to) {
            arbiter.run(receiver, states, results, from, to);
        }
        count(from, to);
        if (actor == 0) {
            long now = System.nanoTime();
            epoch = now - start < QUICK_EPOCH ? Math.min(2 * size, LARGEST_EPOCH) : size;
            isOver = now - deadline >= 0;
        }
        meet();
    }

    private static void fill(Object[] objects, Maker maker, int from, int to) {
        for (int i = from; i < to; i++) {
            objects[i] = maker.make();
        }
    }

    private void count(int from, int to) {
        Map<Object, long[]> counts = new HashMap<>();
        Object last = null;
        long[] ofLast = null;
        for (int i = from; i < to; i++) {
            if (!results[i].equals(last)) {
                last = results[i];
                ofLast = counts.computeIfAbsent(last, absent -> new long[1]);
            }
            ofLast[0]++;
        }
        counts.forEach((result, count) -> tally.add(result.toString(), count[0]));
    }

    private void meet() {
        int parties = crew.size();
        long all = (arrivals.getAndIncrement() / parties + 1) * parties;
        for (int spins = 0; arrivals.get() < all; spins++) {
            if (spins >= SPINS_BEFORE_YIELD) {
                Thread.yield();
                spins = 0;
            }
        }
    }
}
