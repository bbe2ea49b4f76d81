package stressctl.bench;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;
import org.openjdk.jmh.runner.options.TimeValue;

/** A fork's command line, as {@code bench/definition.rs} writes it: {@code CLASS KEY=VALUE... param.NAME=VALUE...}. */
final class Settings extends BenchmarkParams {
    private static final String PARAMETER = "param.";

    final Subject subject;
    private final Map<String, String> values = new HashMap<>();
    private final Map<String, String> parameters = new TreeMap<>();
    private final Mode mode;
    private final int threads;

    Settings(String[] arguments) throws ClassNotFoundException {
        for (int i = 1; i < arguments.length; i++) {
            String[] pair = arguments[i].split("=", 2);
            if (pair[0].startsWith(PARAMETER)) {
                parameters.put(pair[0].substring(PARAMETER.length()), pair[1]);
            } else {
                values.put(pair[0], pair[1]);
            }
        }
        // The class's initializer is left to a thread of the benchmark, which may have to own what it makes.
        Class<?> owner = Class.forName(arguments[0], false, Settings.class.getClassLoader());
        subject = new Subject(owner, values.get("method"));
        if (subject.isJmh && !Boolean.parseBoolean(values.get("jmh"))) {
            throw new IllegalArgumentException(
                    "JMH's annotations are read from source, so give that of " + owner.getName() + " under `source`");
        }
        mode = Arrays.stream(Mode.values()).filter(it -> it.shortLabel().equals(values.get("mode"))).findAny().get();
        int groupSize = Arrays.stream(subject.subgroupSizes()).sum();
        threads = (wantedThreads() + groupSize - 1) / groupSize * groupSize;
    }

    private int wantedThreads() {
        int processors = Runtime.getRuntime().availableProcessors();
        switch (values.get("threads")) {
            case "max":
                return processors;
            case "half":
                return (processors + 1) / 2;
            default:
                return count("threads");
        }
    }

    /** As in {@code ns/op}. */
    String scoreUnit() {
        return values.get("unit");
    }

    @Override
    public String getBenchmark() {
        return subject.owner.getCanonicalName() + "." + subject.name;
    }

    @Override
    public Mode getMode() {
        return mode;
    }

    @Override
    public TimeUnit getTimeUnit() {
        return TimeUnit.valueOf(values.get("timeUnit"));
    }

    @Override
    public int getOpsPerInvocation() {
        return count("operations");
    }

    @Override
    public int getForks() {
        return count("forks");
    }

    @Override
    public int getWarmupForks() {
        return count("warmupForks");
    }

    @Override
    public IterationParams getWarmup() {
        return phase(IterationType.WARMUP, "warmup");
    }

    @Override
    public IterationParams getMeasurement() {
        return phase(IterationType.MEASUREMENT, "measurement");
    }

    @Override
    public TimeValue getTimeout() {
        return values.containsKey("timeoutMillis") ? millis("timeoutMillis") : TimeValue.nanoseconds(Long.MAX_VALUE);
    }

    @Override
    public int getThreads() {
        return threads;
    }

    @Override
    public int[] getThreadGroups() {
        return subject.subgroupSizes();
    }

    @Override
    public Collection<String> getThreadGroupLabels() {
        if (subject.methods.size() == 1) {
            return Collections.emptyList();
        }
        return subject.methods.stream().map(Method::getName).collect(Collectors.toList());
    }

    @Override
    public Collection<String> getParamsKeys() {
        return Collections.unmodifiableSet(parameters.keySet());
    }

    @Override
    public String getParam(String key) {
        return parameters.get(key);
    }

    private IterationParams phase(IterationType type, String name) {
        return new IterationParams(type, count(name), millis(name + "Millis"), count(name + "Batch"));
    }

    private TimeValue millis(String key) {
        return TimeValue.milliseconds(Long.parseLong(values.get(key)));
    }

    private int count(String key) {
        return Integer.parseInt(values.get(key));
    }
}
