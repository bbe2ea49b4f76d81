package mlvm;

import static java.lang.invoke.MethodType.methodType;

import checks.Check;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.List;
import java.util.Random;
import java.util.function.LongBinaryOperator;
import stressctl.Stresser;

/** Random trees of combinators compute what a model made of lambdas computes, cold and hot. */
public final class CombinatorChains {
    /** A function of two longs, three ways. */
    private record Term(MethodHandle handle, LongBinaryOperator model, String text) {
        long at(long a, long b) {
            return model.applyAsLong(a, b);
        }
    }

    private static final MethodType BINARY = methodType(long.class, long.class, long.class);
    private static final MethodHandle LESS = Handles.of(CombinatorChains.class, "less");
    private static final MethodHandle FINISH = Handles.of(CombinatorChains.class, "finish");
    private static final List<Term> LEAVES = List.of(
            leaf("subtract", CombinatorChains::subtract), leaf("mix", CombinatorChains::mix),
            leaf("divide", CombinatorChains::divide));

    private CombinatorChains() {}

    static long subtract(long a, long b) {
        return a - b;
    }

    static long mix(long a, long b) {
        return Long.rotateLeft(a, 17) * 0x9E3779B97F4A7C15L ^ b;
    }

    /** Throws for one divisor in sixteen. */
    static long divide(long a, long b) {
        return a / (b & 15);
    }

    static boolean less(long a, long b) {
        return a < b;
    }

    static long finish(Throwable thrown, long result, long a) {
        return result + a;
    }

    private static Term leaf(String name, LongBinaryOperator model) {
        return new Term(Handles.of(CombinatorChains.class, name), model, name);
    }

    private static Term grow(Random random, int depth) {
        if (depth == 0) {
            return LEAVES.get(random.nextInt(LEAVES.size()));
        }
        Term f = grow(random, depth - 1);
        return random.nextBoolean() ? adapt(random, f) : combine(random, f, grow(random, random.nextInt(depth)));
    }

    private static Term adapt(Random random, Term f) {
        MethodHandle h = f.handle;
        long k = random.nextLong();
        return switch (random.nextInt(8)) {
            case 0 ->
                new Term(MethodHandles.permuteArguments(h, BINARY, 1, 0), (a, b) -> f.at(b, a), "swap(" + f.text + ")");
            case 1 ->
                new Term(MethodHandles.dropArguments(MethodHandles.insertArguments(h, 0, k), 1, long.class),
                        (a, b) -> f.at(k, a), "bind(" + k + ", " + f.text + ")");
            case 2 ->
                new Term(h.asSpreader(long[].class, 2).asCollector(long[].class, 2), f.model, "spread(" + f.text + ")");
            case 3 -> new Term(h.asType(BINARY.generic()).asType(BINARY), f.model, "box(" + f.text + ")");
            case 4 -> {
                MethodType narrow = methodType(int.class, short.class, double.class);
                yield new Term(
                        MethodHandles.explicitCastArguments(MethodHandles.explicitCastArguments(h, narrow), BINARY),
                        (a, b) -> (int) f.at((short) a, (long) (double) b), "cast(" + f.text + ")");
            }
            case 5 -> new Term(MethodHandles.exactInvoker(BINARY).bindTo(h), f.model, "invoker(" + f.text + ")");
            case 6 -> new Term(new MutableCallSite(h).dynamicInvoker(), f.model, "site(" + f.text + ")");
            default ->
                new Term(MethodHandles.tryFinally(h, FINISH), (a, b) -> f.at(a, b) + a, "finally(" + f.text + ")");
        };
    }

    private static Term combine(Random random, Term f, Term g) {
        String both = "(" + f.text + ", " + g.text + ")";
        MethodHandle unary = MethodHandles.insertArguments(g.handle, 1, 7L);
        return switch (random.nextInt(6)) {
            case 0 -> new Term(MethodHandles.guardWithTest(LESS, f.handle, g.handle),
                    (a, b) -> a < b ? f.at(a, b) : g.at(a, b), "guard" + both);
            case 1 ->
                new Term(MethodHandles.filterArguments(f.handle, 1, unary),
                        (a, b) -> f.at(a, g.at(b, 7)), "filter" + both);
            case 2 ->
                new Term(
                        MethodHandles.filterReturnValue(f.handle, unary), (a, b) -> g.at(f.at(a, b), 7), "then" + both);
            case 3 ->
                new Term(MethodHandles.foldArguments(MethodHandles.dropArguments(f.handle, 1, long.class), g.handle),
                        (a, b) -> f.at(g.at(a, b), b), "fold" + both);
            case 4 ->
                new Term(MethodHandles.permuteArguments(
                        MethodHandles.collectArguments(f.handle, 1, g.handle), BINARY, 0, 1, 0),
                        (a, b) -> f.at(a, g.at(b, a)), "collect" + both);
            default -> new Term(MethodHandles.catchException(f.handle, ArithmeticException.class,
                    MethodHandles.dropArguments(g.handle, 0, ArithmeticException.class)), (a, b) -> {
                        try {
                            return f.at(a, b);
                        } catch (ArithmeticException byZero) {
                            return g.at(a, b);
                        }
                    }, "catch" + both);
        };
    }

    private static void compare(Term term, long a, long b) throws Throwable {
        long expected;
        try {
            expected = term.at(a, b);
        } catch (ArithmeticException byZero) {
            Check.fails(ArithmeticException.class, term.text, () -> term.handle.invoke(a, b));
            return;
        }
        Check.equal(expected, (long) term.handle.invokeExact(a, b), term.text);
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1500).repeat(random -> {
            Term term = grow(random, 1 + random.nextInt(6));
            int calls = random.nextInt(10) == 0 ? Stresser.iterations(8000) : 20;
            for (int i = 0; i < calls; i++) {
                compare(term, random.nextLong(), random.nextLong());
            }
        });
    }
}
