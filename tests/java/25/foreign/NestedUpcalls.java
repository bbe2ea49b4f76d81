package foreign;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import checks.Check;
import checks.Garbage;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.Random;
import stressctl.Stresser;

/** Java and C frames alternate on a stack, which collections and walks see whole. */
@SuppressWarnings("restricted")
public final class NestedUpcalls {
    private static final int MAX_DEPTH = 4;
    private static final MethodHandle SORT =
            LibC.function("qsort_r", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_LONG));
    private static final MemorySegment COMPARE = LibC.callback(
            MethodHandles.lookup(),
            "compare",
            FunctionDescriptor.of(
                    JAVA_INT, ADDRESS.withTargetLayout(JAVA_INT), ADDRESS.withTargetLayout(JAVA_INT), JAVA_LONG));

    private NestedUpcalls() {}

    private static int compare(MemorySegment left, MemorySegment right, long depth) {
        int first = left.get(JAVA_INT, 0);
        int second = right.get(JAVA_INT, 0);
        if (depth == MAX_DEPTH) {
            long sorts = StackWalker.getInstance()
                    .walk(frames -> frames.filter(frame -> frame.getMethodName().equals("sort")).count());
            Check.equal(depth, sorts, "the sorts on the stack");
        } else if ((first + second) % 16 == 0) {
            Garbage.allocate(4);
            sort(new Random(first ^ second), depth + 1);
        }
        return Integer.compare(first, second);
    }

    private static void sort(Random random, long depth) {
        int[] numbers = random.ints(8).toArray();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment copy = arena.allocateFrom(JAVA_INT, numbers);
            SORT.invokeExact(copy, (long) numbers.length, 4L, COMPARE, depth);
            Arrays.sort(numbers);
            Check.that(Arrays.equals(numbers, copy.toArray(JAVA_INT)), "C and Java sort alike");
        } catch (Throwable thrown) {
            // An upcall's target may declare no exception.
            throw new AssertionError(thrown);
        }
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1500);
        Garbage.during(stresser);
        stresser.spawn("sorter", 2, random -> sort(random, 1));
        stresser.finish();
    }
}
