package stressctl.bench;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.infra.ThreadParams;

/** One thread's part of a trial: its fixtures, and the timed loop of each mode. */
final class Worker {
    /** Above this rate, reading the clock would take a noticeable share of the time. */
    private static final int SAMPLES_IN_A_MILLISECOND = 20;

    final Method method;
    final List<Counter> counters = new ArrayList<>();
    private final Settings settings;
    private final ThreadParams place;
    private final Operation operation;
    private final Wiring wiring;
    private final Control control;
    /** Its volatile read keeps a compiler from merging the calls of a batch. */
    private Operation.Signal never;
    private Blackhole blackhole;

    private IterationParams phase;
    private Object[] objects;
    private Wiring.Fixtures aroundIteration;
    private Wiring.Fixtures aroundCall;

    /** Of the last iteration: the time and the calls that count, and the calls that were made in all. */
    long nanos;
    long timedCalls;
    long allCalls;
    /** The times of batches, in the sampling mode. */
    Histogram samples;

    Worker(Settings settings, ThreadParams place, Operation operation, States states, Control control) {
        this.settings = settings;
        this.place = place;
        this.operation = operation;
        this.control = control;
        method = settings.subject.methods.get(place.getSubgroupIndex());
        wiring = new Wiring(settings.subject, method, states, place);
        for (Instance instance : wiring.instances()) {
            counters.addAll(Counter.of(instance));
        }
    }

    void beginTrial(IterationParams first) throws Throwable {
        blackhole = Padding.create(org.openjdk.jmh.infra.Blackhole.class);
        never = Padding.create(Operation.Signal.class);
        phase = first;
        wiring.beginTrial(infrastructure());
    }

    void endTrial() throws Throwable {
        wiring.fixtures(Level.Trial, infrastructure()).tearDown();
    }

    void beginIteration(IterationParams next) throws Throwable {
        phase = next;
        objects = wiring.objects(infrastructure());
        aroundIteration = wiring.fixtures(Level.Iteration, infrastructure());
        aroundCall = wiring.fixtures(Level.Invocation, infrastructure());
        samples = settings.getMode() == Mode.SampleTime ? new Histogram() : null;
        nanos = 0;
        timedCalls = 0;
        allCalls = 0;
        aroundIteration.setUp();
        for (Counter counter : counters) {
            counter.reset();
        }
    }

    void endIteration() throws Throwable {
        blackhole.release();
        aroundIteration.tearDown();
    }

    private Object[] infrastructure() {
        return new Object[] {blackhole, settings, phase, place, control};
    }

    void callUntimed() throws Throwable {
        aroundCall.setUp();
        operation.once(objects);
        aroundCall.tearDown();
        allCalls++;
    }

    void measure(Operation.Signal timeIsUp) throws Throwable {
        control.startMeasurement = true;
        if (settings.getMode() == Mode.SingleShotTime) {
            shoot();
        } else {
            if (settings.getMode() == Mode.SampleTime) {
                sample(timeIsUp);
            } else {
                repeat(timeIsUp);
            }
            control.stopMeasurement = true;
        }
        allCalls += timedCalls;
    }

    private void repeat(Operation.Signal timeIsUp) throws Throwable {
        if (aroundCall.isEmpty()) {
            Operation.Stopwatch stopwatch = new Operation.Stopwatch();
            timedCalls = operation.until(timeIsUp, stopwatch, 0, objects);
            nanos = stopwatch.stop - stopwatch.start;
            return;
        }
        do {
            nanos += timeBatch(1);
            timedCalls++;
        } while (!timeIsUp.isRaised);
    }

    private void shoot() throws Throwable {
        // The first shot is to find only the benchmark cold, so the harness's part of it is rehearsed.
        operation.link(objects);
        time(0);
        timedCalls = phase.getBatchSize();
        if (aroundCall.isEmpty()) {
            nanos = timeBatch(phase.getBatchSize());
            return;
        }
        for (int call = 0; call < timedCalls; call++) {
            nanos += timeBatch(1);
        }
    }

    /** Times batches at random, and half as many whenever there are enough. */
    private void sample(Operation.Signal timeIsUp) throws Throwable {
        long enough = phase.getTime().convertTo(TimeUnit.MILLISECONDS) * SAMPLES_IN_A_MILLISECOND;
        int batch = phase.getBatchSize();
        long random = System.nanoTime();
        long skipMask = 0;
        long taken = 0;
        long calls = 0;
        do {
            random = random * 6364136223846793005L + 1;
            if ((random >>> 32 & skipMask) == 0) {
                samples.add(timeBatch(batch));
                if (++taken > enough) {
                    samples.halve();
                    taken /= 2;
                    skipMask = skipMask << 1 | 1;
                }
            } else {
                aroundCall.setUp();
                callBatch(batch);
                aroundCall.tearDown();
            }
            calls += batch;
        } while (!timeIsUp.isRaised);
        timedCalls = calls;
    }

    private long timeBatch(int calls) throws Throwable {
        aroundCall.setUp();
        long time = time(calls);
        aroundCall.tearDown();
        return time;
    }

    private long time(int calls) throws Throwable {
        long start = System.nanoTime();
        callBatch(calls);
        return Math.max(System.nanoTime() - start, 1);
    }

    private void callBatch(int calls) throws Throwable {
        for (int call = 0; !never.isRaised && call < calls; call++) {
            operation.once(objects);
        }
    }
}
