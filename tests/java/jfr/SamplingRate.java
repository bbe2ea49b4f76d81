package jfr;

import checks.Check;
import compiler.Jit;
import java.lang.reflect.Method;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;

/** Level 4 code, and no other, reports one in so many of its instances and of its arrays, from sites that alternate. */
public final class SamplingRate {
    private static final int SAMPLES = 400;

    private static Object sink;

    private record Even() {}

    private record Odd() {}

    private SamplingRate() {}

    private static Object odd() {
        return new Odd();
    }

    static void allocate(int[] original) {
        sink = new Even();
        sink = odd();
        sink = new int[2];
        sink = original.clone();
    }

    private static List<RecordedEvent> record(int calls) throws Throwable {
        int[] original = new int[3];
        return Recordings.during(() -> {
            for (int call = 0; call < calls; call++) {
                allocate(original);
            }
        }, OptimizedAllocations.OF_INSTANCES, OptimizedAllocations.OF_ARRAYS);
    }

    public static void main(String[] args) throws Throwable {
        int calls = SAMPLES / 2 * Integer.parseInt(args[0]);
        Method subject = Jit.method(SamplingRate.class, "allocate");
        allocate(new int[1]);
        Jit.compile(subject, Jit.PLAIN);
        Check.alike(List.of(), record(calls), "the samples of level 1 code");

        Jit.compile(subject, Jit.OPTIMIZED);
        List<RecordedEvent> events = record(calls);
        for (String name : List.of(OptimizedAllocations.OF_INSTANCES, OptimizedAllocations.OF_ARRAYS)) {
            Check.equal(SAMPLES, Recordings.named(name, events).size(), name);
        }
        // The place in each interval is random. These bounds are ten standard deviations from the mean.
        List<RecordedEvent> odd = Recordings.naming("objectClass", Odd.class, events);
        Check.that(odd.size() > SAMPLES / 4 && odd.size() < SAMPLES * 3 / 4, "half are odd, not " + odd.size());
        Check.alike(List.of("odd", "allocate"), Recordings.callers(odd.get(0), 2), "the newest frames");
        Check.alike("Inlined", Recordings.top(odd.get(0)).getType(), "the top frame's type");
    }
}
