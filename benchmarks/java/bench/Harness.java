package bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Times workloads: {@code Harness WARM_UP_MILLIS MEASURE_MILLIS CLASS...}.
 *
 * <p>Each gets both times to itself, in slices that take turns, so that a drift of the machine meets all alike. One
 * line is printed for each: the class, the median over the measured slices of a run's nanoseconds, and the checksum.
 */
public final class Harness {
    private static final long SLICE_NANOS = 20_000_000;

    private final String name;
    private final Workload workload;
    private final long checksum;
    private final List<Double> samples = new ArrayList<>();

    private Harness(String name) throws Throwable {
        this.name = name;
        workload = (Workload) Class.forName(name).getConstructor().newInstance();
        checksum = workload.run();
    }

    private void sample() throws Throwable {
        long start = System.nanoTime();
        long elapsed;
        int runs = 0;
        do {
            long result = workload.run();
            if (result != checksum) {
                throw new AssertionError(name + " gave the checksum " + checksum + ", and later " + result);
            }
            runs++;
            elapsed = System.nanoTime() - start;
        } while (elapsed < SLICE_NANOS);
        samples.add((double) elapsed / runs);
    }

    private static void sampleInTurn(List<Harness> all, long millisEach) throws Throwable {
        for (Harness one : all) {
            one.samples.clear();
        }
        long start = System.nanoTime();
        do {
            for (Harness one : all) {
                one.sample();
            }
        } while (System.nanoTime() - start < TimeUnit.MILLISECONDS.toNanos(millisEach * all.size()));
    }

    public static void main(String[] args) throws Throwable {
        if (args.length < 3) {
            System.err.println("usage: Harness WARM_UP_MILLIS MEASURE_MILLIS CLASS...");
            System.exit(2);
        }
        List<Harness> all = new ArrayList<>();
        for (int i = 2; i < args.length; i++) {
            all.add(new Harness(args[i]));
        }
        sampleInTurn(all, Long.parseLong(args[0]));
        sampleInTurn(all, Long.parseLong(args[1]));
        for (Harness one : all) {
            Collections.sort(one.samples);
            System.out.println(one.name + " " + one.samples.get(one.samples.size() / 2) + " " + one.checksum);
        }
    }
}
