package foreign;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import checks.Check;
import checks.Garbage;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker.Option;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Random;
import stressctl.Stresser;

/** A downcall's results, its errno and the arrays that it is given stay right while collections stop its thread. */
public final class DowncallsUnderCollection {
    private static final int EBADF = 9;
    private static final MethodHandle CLOSE =
            LibC.function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Option.captureCallState("errno"));
    private static final MethodHandle DIVIDE = LibC.function(
            "ldiv", FunctionDescriptor.of(MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG), JAVA_LONG, JAVA_LONG));
    private static final MethodHandle COPY =
            LibC.function("memcpy", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG), Option.critical(true));

    private DowncallsUnderCollection() {}

    private static void call(Arena arena, Random random) throws Throwable {
        int[] young = random.ints(40).toArray();
        MemorySegment state = arena.allocate(Option.captureStateLayout());
        Check.equal(-1, (int) CLOSE.invokeExact(state, -1), "closing no descriptor");
        Check.equal(EBADF, state.get(JAVA_INT, 0), "errno");

        long dividend = random.nextLong();
        MemorySegment division = (MemorySegment) DIVIDE.invokeExact((SegmentAllocator) arena, dividend, 1000L);
        Check.equal(dividend / 1000, division.getAtIndex(JAVA_LONG, 0), "the quotient");
        Check.equal(dividend % 1000, division.getAtIndex(JAVA_LONG, 1), "the remainder");

        int[] copy = new int[young.length];
        COPY.invokeExact(MemorySegment.ofArray(copy), MemorySegment.ofArray(young), 4L * young.length);
        Check.that(Arrays.equals(young, copy), "a critical call copies one array to another");
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1500);
        Garbage.during(stresser);
        stresser.spawn("caller", 2, random -> {
            try (Arena arena = Arena.ofConfined()) {
                call(arena, random);
            }
        });
        stresser.finish();
    }
}
