package stressctl.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;
import stressctl.Json;

/** Turns what the threads did in each iteration into scores, and those into the JSON of {@code store::Fork}. */
final class Scores {
    private static final double MEBIBYTE = 1 << 20;

    private final Settings settings;
    private final double unitNanos;
    private final List<Double> warmup = new ArrayList<>();
    private final List<Double> measurement = new ArrayList<>();
    private final Histogram samples = new Histogram();
    private final Map<String, Series> secondary = new LinkedHashMap<>();

    private static final class Series {
        final String unit;
        /** Whether its score is the sum of its values, and not their mean. */
        final boolean isTotal;
        final List<Double> values = new ArrayList<>();

        Series(String unit, boolean isTotal) {
            this.unit = unit;
            this.isTotal = isTotal;
        }
    }

    Scores(Settings settings) {
        this.settings = settings;
        unitNanos = settings.getTimeUnit().toNanos(1);
    }

    /** Returns the iteration's score. */
    double add(IterationParams phase, List<Worker> workers) throws Throwable {
        double score = score(phase, workers);
        if (phase.getType() == IterationType.WARMUP) {
            warmup.add(score);
            return score;
        }
        measurement.add(score);
        for (Worker worker : workers) {
            if (worker.samples != null) {
                samples.addAll(worker.samples);
            }
        }
        for (String label : settings.getThreadGroupLabels()) {
            List<Worker> own = new ArrayList<>(workers);
            own.removeIf(worker -> !worker.method.getName().equals(label));
            note(label, settings.scoreUnit(), false, score(phase, own));
        }
        addCounters(workers);
        return score;
    }

    /** What a measured iteration did to the heap, under the names of JMH's {@code -prof gc}. */
    void addHeap(IterationParams phase, List<Worker> workers, HeapMeter.Reading before, HeapMeter.Reading after) {
        if (before.bytes >= 0 && after.bytes >= before.bytes) {
            double bytes = after.bytes - before.bytes;
            double operations = operations(phase, workers.stream().mapToLong(worker -> worker.allCalls).sum());
            note("gc.alloc.rate", "MB/sec", false, bytes / MEBIBYTE / ((after.nanos - before.nanos) / 1e9));
            note("gc.alloc.rate.norm", "B/op", false, bytes / operations);
        }
        note("gc.count", "counts", true, after.collections - before.collections);
        note("gc.time", "ms", true, after.collectionMillis - before.collectionMillis);
    }

    private double score(IterationParams phase, List<Worker> workers) {
        if (settings.getMode() == Mode.SampleTime) {
            Histogram all = new Histogram();
            workers.forEach(worker -> all.addAll(worker.samples));
            return all.mean() / unitNanos / settings.getOpsPerInvocation();
        }
        List<Double> times = new ArrayList<>();
        for (Worker worker : workers) {
            times.add(Math.max(worker.nanos, 1) / operations(phase, worker.timedCalls));
        }
        return combine(times);
    }

    private double operations(IterationParams phase, long calls) {
        return (double) calls * settings.getOpsPerInvocation() / phase.getBatchSize();
    }

    /** The threads' nanoseconds for an operation are averaged, and their throughputs added. */
    private double combine(List<Double> nanosOfThreads) {
        double score = 0;
        for (double nanos : nanosOfThreads) {
            double time = nanos / unitNanos;
            score += settings.getMode() == Mode.Throughput ? 1 / time : time / nanosOfThreads.size();
        }
        return score;
    }

    private void addCounters(List<Worker> workers) throws Throwable {
        boolean hasRates = settings.getMode() == Mode.Throughput || settings.getMode() == Mode.AverageTime;
        Map<String, Double> events = new TreeMap<>();
        Map<String, List<Double>> times = new TreeMap<>();
        for (Worker worker : workers) {
            for (Counter counter : worker.counters) {
                if (counter.type == AuxCounters.Type.EVENTS) {
                    events.merge(counter.name, counter.read(), Double::sum);
                } else if (hasRates) {
                    times.computeIfAbsent(counter.name, absent -> new ArrayList<>()).add(worker.nanos / counter.read());
                }
            }
        }
        events.forEach((name, count) -> note(name, "#", true, count));
        times.forEach((name, nanos) -> note(name, settings.scoreUnit(), false, combine(nanos)));
    }

    /** Something that never happened has no time for an operation, and is left out. */
    private void note(String name, String unit, boolean isTotal, double value) {
        if (Double.isFinite(value)) {
            secondary.computeIfAbsent(name, absent -> new Series(unit, isTotal)).values.add(value);
        }
    }

    String toJson() {
        StringJoiner series = new StringJoiner(",", "[", "]");
        secondary.forEach((name, it) -> series.add("{\"name\":" + Json.quote(name) + ",\"unit\":" + Json.quote(it.unit)
                + ",\"is_total\":" + it.isTotal + ",\"values\":" + it.values + "}"));
        return "{\"method\":" + Json.quote(settings.subject.name)
                + ",\"vm_name\":" + Json.quote(settings.getVmName())
                + ",\"vm_version\":" + Json.quote(settings.getVmVersion())
                + ",\"threads\":" + settings.getThreads()
                + ",\"warmup\":" + warmup
                + ",\"measurement\":" + measurement
                + ",\"samples\":" + samples.toJson(unitNanos * settings.getOpsPerInvocation())
                + ",\"secondary\":" + series + "}";
    }
}
