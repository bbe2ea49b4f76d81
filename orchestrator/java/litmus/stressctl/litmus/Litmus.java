package stressctl.litmus;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import org.openjdk.jcstress.annotations.Mode;
import stressctl.Json;

/**
 * Runs a jcstress test: {@code Litmus CLASS PLACEMENT=CPU,CPU...}, where a placement has a CPU for each thread.
 *
 * <p>The budget is cut into equal slices, one for each placement under each combination of the actors' levels. It
 * prints the outcomes, writes them as JSON to the file that the property {@code stressctl.outcomes} names, and throws
 * if one is forbidden or unknown.
 */
public final class Litmus {
    private static final long DEFAULT_MILLIS = 5000;
    private static final long SHORTEST_SLICE = TimeUnit.MILLISECONDS.toNanos(10);

    /** Gives the optimizing compiler a profile. */
    private static final long WARM_UP = TimeUnit.MILLISECONDS.toNanos(3);

    /** In place of levels, for samples that were taken while the VM chose them. */
    private static final String TIERED = "tiered";

    private final TestClass test;
    private final Map<String, int[]> placements = new LinkedHashMap<>();
    private final Tally tally;
    private final Crew crew;
    private final Sampler sampler;
    private final Levels levels = new Levels();
    /** Each actor's level, or -1. */
    private final int[] held;

    private Litmus(String[] arguments) throws Throwable {
        test = new TestClass(Class.forName(arguments[0]));
        for (String placement : Arrays.asList(arguments).subList(1, arguments.length)) {
            String[] pair = placement.split("=");
            placements.put(pair[0], Arrays.stream(pair[1].split(",")).mapToInt(Integer::parseInt).toArray());
        }
        if (placements.isEmpty()) {
            placements.put("unpinned", new int[0]);
        }
        tally = new Tally(Rule.of(test.type));
        boolean isContinuous = test.mode == Mode.Continuous;
        crew = new Crew(isContinuous ? test.actors.size() : Termination.THREADS);
        sampler = isContinuous ? new Continuous(test, crew, tally) : new Termination(test, crew, tally);
        held = new int[test.actors.size()];
        Arrays.fill(held, -1);
    }

    public static void main(String[] arguments) throws Throwable {
        String file = System.clearProperty("stressctl.outcomes");
        Litmus litmus = new Litmus(arguments);
        litmus.run(TimeUnit.MILLISECONDS.toNanos(Long.getLong("stressctl.stressTime", DEFAULT_MILLIS)));
        litmus.tally.print();
        if (file != null) {
            litmus.write(file);
        }
        litmus.tally.check();
    }

    /** A budget that is too short for all combinations goes to the first, which have the highest levels. */
    private void run(long budget) throws Throwable {
        double all = Math.pow(Math.max(levels.available.size(), 1), held.length);
        long combinations = Math.max(1, (long) Math.min(all, budget / SHORTEST_SLICE / placements.size()));
        long slice = budget / combinations / placements.size();
        for (long combination = 0; combination < combinations; combination++) {
            boolean isCold = hold(combination);
            for (Map.Entry<String, int[]> placement : placements.entrySet()) {
                crew.pin(placement.getValue());
                if (isCold) {
                    tally.enter(placement.getKey(), TIERED);
                    if (!sampler.sampleFor(WARM_UP)) {
                        return;
                    }
                    isCold = false;
                }
                tally.enter(placement.getKey(), compile());
                if (!sampler.sampleFor(slice)) {
                    return;
                }
            }
        }
    }

    /** Each digit of {@code combination} chooses an actor's level. Returns whether that dropped any code. */
    private boolean hold(long combination) throws ReflectiveOperationException, InterruptedException {
        boolean hasChanged = false;
        int base = levels.available.size();
        long digits = combination;
        for (int actor = 0; base > 0 && actor < held.length; actor++, digits /= base) {
            int level = levels.available.get((int) (digits % base));
            if (level != held[actor]) {
                levels.isolate(sampler.codeOf(actor));
                for (Method method : sampler.codeOf(actor)) {
                    levels.hold(method, level);
                }
                held[actor] = level;
                hasChanged = true;
            }
        }
        return hasChanged;
    }

    /** Returns the levels that the actors really have. */
    private String compile() throws ReflectiveOperationException, InterruptedException {
        if (levels.available.isEmpty()) {
            return TIERED;
        }
        StringJoiner reached = new StringJoiner(", ");
        for (int actor = 0; actor < held.length; actor++) {
            reached.add(Integer.toString(levels.compile(sampler.codeOf(actor).get(0), held[actor])));
        }
        return reached.toString();
    }

    private void write(String file) throws IOException {
        StringJoiner places = new StringJoiner(",", "[", "]");
        placements.forEach((name, cpus) ->
                places.add("{\"name\":" + Json.quote(name) + ",\"cpus\":" + Arrays.toString(cpus) + "}"));
        try (OutputStream out = new FileOutputStream(file)) {
            String json = "{\"placements\":" + places + ",\"seen\":" + tally.toJson() + "}";
            out.write(json.getBytes(StandardCharsets.UTF_8));
        }
    }
}
