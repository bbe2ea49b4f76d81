package mlvm;

import static java.lang.invoke.MethodType.methodType;

import checks.Check;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import stressctl.Stresser;

/** Loops and switches built of handles agree with the same ones written in Java. */
public final class LoopCombinators {
    private static final MethodHandle STEP = own("step");
    private static final MethodHandle COUNTED = MethodHandles.countedLoop(
            MethodHandles.identity(int.class), MethodHandles.constant(long.class, 1L), STEP);
    private static final MethodHandle WHILE = MethodHandles.whileLoop(
            MethodHandles.identity(long.class), own("aboveNine"), own("digitSum"));
    private static final MethodHandle DO_WHILE = MethodHandles.doWhileLoop(
            MethodHandles.identity(long.class), own("halve"), own("aboveNine"));
    private static final MethodHandle ITERATED = MethodHandles.iteratedLoop(null,
            MethodHandles.constant(long.class, 1L), STEP.asType(methodType(long.class, long.class, Integer.class)));
    private static final MethodHandle SWITCH = MethodHandles.tableSwitch(
            scaling(-1), scaling(3), scaling(5), scaling(7));

    private LoopCombinators() {}

    static long step(long hash, int index) {
        return hash * 31 + index;
    }

    static boolean aboveNine(long value, long start) {
        return value > 9;
    }

    static long digitSum(long value, long start) {
        return value / 10 + value % 10;
    }

    static long halve(long value, long start) {
        return value / 2;
    }

    static long scale(int factor, int selector, long value) {
        return factor * value + selector;
    }

    private static MethodHandle own(String name) {
        return Handles.of(LoopCombinators.class, name);
    }

    private static MethodHandle scaling(int factor) {
        return MethodHandles.insertArguments(own("scale"), 0, factor);
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(800).repeat(random -> {
            int turns = random.nextInt(200) - 3;
            long hash = 1;
            List<Integer> indices = new ArrayList<>();
            for (int i = 0; i < turns; i++) {
                hash = step(hash, i);
                indices.add(i);
            }
            Check.equal(hash, (long) COUNTED.invokeExact(turns), "a counted loop");
            Check.equal(hash, (long) ITERATED.invoke(indices), "an iterated loop");

            long start = 1 + (random.nextLong() >>> 2 + random.nextInt(62));
            Check.equal(1 + (start - 1) % 9, (long) WHILE.invokeExact(start), "the digital root");
            long halved = start;
            do {
                halved /= 2;
            } while (halved > 9);
            Check.equal(halved, (long) DO_WHILE.invokeExact(start), "a do-while loop");

            int selector = random.nextInt(6) - 1;
            int factor = selector >= 0 && selector < 3 ? 3 + 2 * selector : -1;
            Check.equal(scale(factor, selector, start), (long) SWITCH.invokeExact(selector, start), "a table switch");
        });
    }
}
