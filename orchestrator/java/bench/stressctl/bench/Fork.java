package stressctl.bench;

import java.io.FileOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import stressctl.Json;

/**
 * One fork of a benchmark: {@code Fork CLASS KEY=VALUE...}. {@code bench/definition.rs} writes the arguments, among
 * which a key that starts with {@code param.} is a parameter.
 *
 * <p>It prints each iteration's score, and at the end writes them as JSON to the file that the property
 * {@code stressctl.scores} names.
 */
public final class Fork {
    private static final String PARAMETER = "param.";

    private final Map<String, String> settings = new LinkedHashMap<>();
    private final Subject subject;
    private final Object[] shared;
    private Team team;

    private Fork(String[] arguments) throws ReflectiveOperationException {
        Map<String, String> parameters = new LinkedHashMap<>();
        for (int i = 1; i < arguments.length; i++) {
            String[] pair = arguments[i].split("=", 2);
            if (pair[0].startsWith(PARAMETER)) {
                parameters.put(pair[0].substring(PARAMETER.length()), pair[1]);
            } else {
                settings.put(pair[0], pair[1]);
            }
        }
        subject = new Subject(Class.forName(arguments[0]), settings.get("method"), parameters);
        shared = new Object[subject.slots.size()];
    }

    public static void main(String[] arguments) throws Throwable {
        String file = System.clearProperty("stressctl.scores");
        String report = new Fork(arguments).trial();
        if (file != null) {
            try (OutputStream out = new FileOutputStream(file)) {
                out.write(report.getBytes(StandardCharsets.UTF_8));
            }
        }
    }

    private String trial() throws Throwable {
        Loop.prepare(subject.method, subject.slots);
        subject.create(Scope.Benchmark, shared);
        team = new Team((int) number("threads"), shared);
        team.start(objects -> {
            objects[0] = new Blackhole();
            subject.create(Scope.Thread, objects);
            return 0;
        });
        team.await();
        double[] warmup = phase("warmup");
        double[] measurement = phase("measurement");
        tearDown(Level.Trial);
        return "{\"method\":" + Json.quote(subject.method.getName())
                + ",\"vm_name\":" + Json.quote(System.getProperty("java.vm.name"))
                + ",\"vm_version\":" + Json.quote(System.getProperty("java.vm.version"))
                + ",\"warmup\":" + Arrays.toString(warmup)
                + ",\"measurement\":" + Arrays.toString(measurement) + "}";
    }

    private double[] phase(String name) throws Throwable {
        double[] scores = new double[(int) number(name)];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = iteration(number(name + "Millis"));
            System.out.println(name + " " + (i + 1) + ": " + (float) scores[i] + " " + settings.get("unit"));
        }
        return scores;
    }

    private double iteration(long millis) throws Throwable {
        subject.setUpIteration(Scope.Benchmark, shared);
        team.start(objects -> {
            subject.setUpIteration(Scope.Thread, objects);
            return 0;
        });
        team.await();
        Iteration iteration = new Iteration((int) number("threads"));
        team.start(iteration::work);
        iteration.time(millis);
        double[] nanos = team.await();
        tearDown(Level.Iteration);
        return score(nanos);
    }

    /** The threads' times are averaged, and their throughputs added. */
    private double score(double[] nanosOfThreads) {
        boolean isThroughput = settings.get("mode").equals("thrpt");
        double score = 0;
        for (double nanos : nanosOfThreads) {
            double time = nanos / number("unitNanos");
            score += isThroughput ? 1 / time : time / nanosOfThreads.length;
        }
        return score;
    }

    private void tearDown(Level level) throws Throwable {
        team.start(objects -> {
            subject.tearDown(Scope.Thread, objects, level);
            return 0;
        });
        team.await();
        subject.tearDown(Scope.Benchmark, shared, level);
    }

    private long number(String key) {
        return Long.parseLong(settings.get(key));
    }
}
