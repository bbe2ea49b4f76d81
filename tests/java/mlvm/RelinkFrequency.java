package mlvm;

import bytecode.Indy;
import checks.Await;
import checks.Check;
import checks.Together;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import stressctl.Stresser;

/**
 * One thread takes a call site round six targets, resting longer at each, while others call it.
 *
 * <p>How often each target is seen depends on the scheduler, so a skew is only reported. Every target must be seen.
 */
public final class RelinkFrequency {
    private static final int[] REST_MILLIS = {1, 2, 4, 6, 9, 13};
    private static final double TOLERANCE = 0.03;
    private static final int CALLS_PER_ROUND = 256;
    private static final int MIN_CYCLES = 20;

    private static CallSite site;

    private RelinkFrequency() {}

    static CallSite link(Lookup caller, String name, MethodType type) {
        return site;
    }

    private static void cycle() {
        for (int target = 0; target < REST_MILLIS.length; target++) {
            Handles.publish(site, Handles.returning(target));
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(REST_MILLIS[target]));
        }
    }

    private static void count(IntSupplier caller, AtomicLongArray histogram) {
        int[] seen = new int[REST_MILLIS.length];
        for (int i = 0; i < CALLS_PER_ROUND; i++) {
            seen[caller.getAsInt()]++;
        }
        for (int target = 0; target < seen.length; target++) {
            histogram.addAndGet(target, seen[target]);
        }
    }

    private static void report(AtomicLongArray histogram) {
        double calls = IntStream.range(0, histogram.length()).mapToLong(histogram::get).sum();
        double cycleMillis = Arrays.stream(REST_MILLIS).sum();
        for (int target = 0; target < REST_MILLIS.length; target++) {
            double expected = REST_MILLIS[target] / cycleMillis;
            double measured = histogram.get(target) / calls;
            System.out.printf("target %d: %,13d calls, frequency %.3f, expected %.3f %-22s%s%n", target,
                    histogram.get(target), measured, expected, "#".repeat((int) (measured * 50)),
                    Math.abs(measured - expected) > TOLERANCE ? " warning: skewed" : "");
        }
    }

    public static void main(String[] args) throws Throwable {
        site = Handles.callSite(args[0], Handles.returning(0));
        IntSupplier caller = new Indy(MethodHandles.lookup(), "link").implementing(IntSupplier.class, "current");
        Check.equal(0, caller.getAsInt(), "the first target");
        AtomicLongArray histogram = new AtomicLongArray(REST_MILLIS.length);
        AtomicBoolean relinking = new AtomicBoolean(true);
        Stresser stresser = new Stresser(1500);
        Together.run(1 + Stresser.threads(2), index -> {
            if (index == 0) {
                for (int cycles = 0; cycles < MIN_CYCLES || stresser.isRunning(); cycles++) {
                    cycle();
                }
                Await.repeating(RelinkFrequency::cycle, "every target is seen",
                        () -> IntStream.range(0, REST_MILLIS.length).allMatch(target -> histogram.get(target) > 0));
                relinking.set(false);
            }
            while (relinking.get()) {
                count(caller, histogram);
                Thread.yield();
            }
        });
        report(histogram);
    }
}
