package gc;

import checks.Check;
import checks.Garbage;
import stressctl.Stresser;

/**
 * Objects that only frames hold survive: in locals, operands, handlers and locks, under reflection, in waiting
 * threads.
 */
public final class StackRoots {
    private StackRoots() {}

    private static long sum(long[] left, double skipped, long[] right) {
        return left[0] + right[0];
    }

    static long[] descend(int depth, long[] argument) throws ReflectiveOperationException, InterruptedException {
        if (depth == 0) {
            Garbage.allocate(1024);
            Thread.sleep(1);
            return argument;
        }
        long[] local = {depth};
        long below = switch (depth % 4) {
            case 0 -> sum(new long[] {0}, depth * 0.5, descend(depth - 1, argument));
            case 1 -> ((long[]) StackRoots.class.getDeclaredMethod("descend", int.class, long[].class)
                    .invoke(null, depth - 1, argument))[0];
            case 2 -> locked(depth, argument);
            default -> inHandler(depth, argument);
        };
        return new long[] {below + local[0]};
    }

    private static long locked(int depth, long[] argument) throws ReflectiveOperationException, InterruptedException {
        synchronized (new long[1]) {
            return descend(depth - 1, argument)[0];
        }
    }

    private static long inHandler(int depth, long[] argument)
            throws ReflectiveOperationException, InterruptedException {
        try {
            return argument[depth];
        } catch (ArrayIndexOutOfBoundsException expected) {
            long below = descend(depth - 1, argument)[0];
            Check.same(
                    ArrayIndexOutOfBoundsException.class, expected.getClass(), "the exception that is being handled");
            return below;
        }
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1200);
        Garbage.during(stresser);
        stresser.spawn("diver", 4, random -> {
            int depth = random.nextInt(200);
            long start = random.nextLong();
            Check.equal(
                    start + depth * (depth + 1) / 2, descend(depth, new long[] {start})[0], "the sum over all frames");
        });
        stresser.finish();
    }
}
