package mlvm;

import bytecode.Indy;
import checks.Check;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import stressctl.SkippedException;
import stressctl.Stresser;

/** Every way to call a method costs, once compiled, within an order of magnitude of a direct call. */
public final class InvocationCost {
    interface Call {
        void run(Ledger ledger, String label, long amount) throws Throwable;
    }

    interface Batch {
        void run(Ledger ledger, int calls) throws Throwable;
    }

    static final class Ledger {
        int divisor = 3;
        long balance;
        long calls;
    }

    private record Way(String name, Batch batch, List<Double> nanosPerCall) {
        Way(String name, Batch batch) {
            this(name, batch, new ArrayList<>());
        }

        double mean() {
            return nanosPerCall.stream().mapToDouble(sample -> sample).average().orElseThrow();
        }

        double deviation() {
            double mean = mean();
            return Math.sqrt(
                    nanosPerCall.stream().mapToDouble(sample -> Math.pow(sample - mean, 2)).average().orElseThrow());
        }
    }

    private static final double LIMIT = 10;
    private static final int BATCH = 2000;
    private static final int WARM_UP_BATCHES = 100;
    private static final int BATCHES_PER_SAMPLE = 100;
    private static final int SAMPLES = 10;

    private InvocationCost() {}

    static void post(Ledger ledger, String label, long amount) {
        ledger.calls++;
        ledger.balance += amount;
        for (int i = 0; i < 5; i++) {
            ledger.balance /= ledger.divisor;
        }
    }

    static CallSite link(Lookup caller, String name, MethodType type) {
        return new ConstantCallSite(Handles.of(InvocationCost.class, name));
    }

    /** Each way has a loop of its own, so that their profiles stay apart. */
    private static List<Way> ways() throws ReflectiveOperationException {
        MethodHandle handle = Handles.of(InvocationCost.class, "post");
        Method method = InvocationCost.class.getDeclaredMethod("post", Ledger.class, String.class, long.class);
        Call dynamic = new Indy(MethodHandles.lookup(), "link").implementing(Call.class, "post");
        return List.of(
                new Way("direct", (ledger, calls) -> {
                    for (int i = 0; i < calls; i++) {
                        post(ledger, "rent", 120L);
                    }
                }),
                new Way("Method.invoke", (ledger, calls) -> {
                    for (int i = 0; i < calls; i++) {
                        method.invoke(null, ledger, "rent", 120L);
                    }
                }),
                new Way("invokeExact", (ledger, calls) -> {
                    for (int i = 0; i < calls; i++) {
                        handle.invokeExact(ledger, "rent", 120L);
                    }
                }),
                // The int has to be widened, so this call cannot be taken for an exact one.
                new Way("invoke", (ledger, calls) -> {
                    for (int i = 0; i < calls; i++) {
                        handle.invoke(ledger, "rent", 120);
                    }
                }),
                new Way("invokedynamic", (ledger, calls) -> {
                    for (int i = 0; i < calls; i++) {
                        dynamic.run(ledger, "rent", 120L);
                    }
                }));
    }

    private static double measure(Way way, int batches) throws Throwable {
        Ledger ledger = new Ledger();
        long start = System.nanoTime();
        for (int i = 0; i < batches; i++) {
            way.batch.run(ledger, BATCH);
        }
        long elapsed = System.nanoTime() - start;
        Check.equal((long) batches * BATCH, ledger.calls, way.name + ": calls that arrived");
        return (double) elapsed / ledger.calls;
    }

    public static void main(String[] args) throws Throwable {
        if (System.getProperty("java.vm.info").startsWith("interpreted")) {
            throw new SkippedException("the ratios hold for compiled code");
        }
        List<Way> ways = ways();
        new Stresser(1500).repeat(random -> {
            for (Way way : ways) {
                measure(way, WARM_UP_BATCHES);
            }
        });
        for (int sample = 0; sample < Stresser.iterations(SAMPLES); sample++) {
            for (Way way : ways) {
                way.nanosPerCall.add(measure(way, BATCHES_PER_SAMPLE));
            }
        }
        double direct = ways.get(0).mean();
        for (Way way : ways) {
            System.out.printf("%-14s %7.1f ns, deviation %5.1f ns, %5.2f times direct%n",
                    way.name, way.mean(), way.deviation(), way.mean() / direct);
        }
        for (Way way : ways) {
            Check.that(way.mean() <= LIMIT * direct, way.name + " costs at most " + LIMIT + " direct calls");
        }
    }
}
