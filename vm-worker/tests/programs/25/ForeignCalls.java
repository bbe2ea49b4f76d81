// flags: --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.Linker.Option;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/** Calls into the C library and back, with every way to pass an argument or a result, until the callers are hot. */
@SuppressWarnings("restricted")
public class ForeignCalls {
    static final int ROUNDS = 2200;
    static final Linker LINKER = Linker.nativeLinker();
    static final MemorySegment SCRATCH = Arena.global().allocate(128, 8);
    static final SegmentAllocator RESULTS = SegmentAllocator.prefixAllocator(SCRATCH);
    static final MemorySegment FORMAT = Arena.global().allocateFrom("%d %.1f %ld %d %d %ld %.1f");
    static final MemorySegment HUGE = Arena.global().allocateFrom("99999999999999999999");
    static final MemoryLayout COMPLEX = structLayout(JAVA_DOUBLE, JAVA_DOUBLE);
    static final MemoryLayout MIXED = structLayout(JAVA_DOUBLE, JAVA_LONG);
    static final MemoryLayout LARGE = structLayout(sequenceLayout(3, JAVA_LONG));

    static final MethodHandle SCALE = link("ldexpf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_INT));
    static final MethodHandle DIVIDE =
            link("ldiv", FunctionDescriptor.of(structLayout(JAVA_LONG, JAVA_LONG), JAVA_LONG, JAVA_LONG));
    static final MethodHandle CONJUGATE = link("conj", FunctionDescriptor.of(COMPLEX, COMPLEX));
    static final MethodHandle PRINT = link(
            "snprintf",
            FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_DOUBLE)
                    .appendArgumentLayouts(JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_DOUBLE),
            Option.firstVariadicArg(3));
    static final MethodHandle PARSE = link(
            "strtol", FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, JAVA_INT), Option.captureCallState("errno"));
    static final MethodHandle CLOSE = link(
            "close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Option.critical(true), Option.captureCallState("errno"));
    static final MethodHandle MOVE =
            link("memmove", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG), Option.critical(true));
    static final MethodHandle SORT = link("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));
    static final MemorySegment COMPARE = stub(
            "compare",
            FunctionDescriptor.of(JAVA_INT, ADDRESS.withTargetLayout(JAVA_INT), ADDRESS.withTargetLayout(JAVA_INT)));
    static final MethodHandle SPILL = roundTrip(
            "spill",
            FunctionDescriptor.of(MIXED, COMPLEX, COMPLEX, COMPLEX, COMPLEX, JAVA_FLOAT, JAVA_BYTE, LARGE, JAVA_DOUBLE));
    static final MethodHandle WIDEN = roundTrip("widen", FunctionDescriptor.of(LARGE, MIXED));

    interface Round {
        Object run(int i) throws Throwable;
    }

    static MethodHandle link(String name, FunctionDescriptor descriptor, Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor, options);
    }

    static MemorySegment stub(String name, FunctionDescriptor descriptor) {
        try {
            MethodHandle target = MethodHandles.lookup().findStatic(ForeignCalls.class, name, descriptor.toMethodType());
            return LINKER.upcallStub(target, descriptor, Arena.global());
        } catch (ReflectiveOperationException cause) {
            throw new AssertionError(cause);
        }
    }

    /** The C library has no function of these shapes, so the downcall goes straight to an upcall. */
    static MethodHandle roundTrip(String name, FunctionDescriptor descriptor) {
        return LINKER.downcallHandle(stub(name, descriptor), descriptor);
    }

    static int compare(MemorySegment left, MemorySegment right) {
        return Integer.compare(left.get(JAVA_INT, 0), right.get(JAVA_INT, 0));
    }

    static MemorySegment spill(MemorySegment a, MemorySegment b, MemorySegment c, MemorySegment d,
            float e, byte f, MemorySegment g, double h) {
        double sum = a.get(JAVA_DOUBLE, 0) + 3 * b.get(JAVA_DOUBLE, 8) + 5 * c.get(JAVA_DOUBLE, 0);
        sum += 7 * d.get(JAVA_DOUBLE, 8) + 11 * e + 13 * h;
        return MemorySegment.ofArray(new long[] {Double.doubleToLongBits(sum), f + 1000 * g.get(JAVA_LONG, 16)});
    }

    static MemorySegment widen(MemorySegment mixed) {
        return MemorySegment.ofArray(new long[] {(long) mixed.get(JAVA_DOUBLE, 0), 7, mixed.get(JAVA_LONG, 8)});
    }

    static String longs(MemorySegment struct) {
        return Arrays.toString(struct.toArray(JAVA_LONG));
    }

    static void run(String title, Round round) throws Throwable {
        int hash = 0;
        for (int i = 0; i < ROUNDS; i++) {
            hash = 31 * hash + round.run(i).hashCode();
        }
        System.out.println(title + ": " + round.run(5) + " " + hash);
    }

    public static void main(String[] args) throws Throwable {
        run("float", i -> (float) SCALE.invokeExact(i + 0.5f, -i % 9));
        run("two integer results", i -> longs((MemorySegment) DIVIDE.invokeExact(RESULTS, -1000L * i - 3, 7L)));
        run("two float results", i -> {
            MemorySegment number = MemorySegment.ofArray(new double[] {i, 2.5});
            return longs((MemorySegment) CONJUGATE.invokeExact(RESULTS, number));
        });
        run("variadic", i -> {
            int length = (int) PRINT.invokeExact(SCRATCH, 128L, FORMAT, -i, i / 2.0, 1L << 40, 4, -5, -6L * i, 7.5);
            return length + " " + SCRATCH.getString(0);
        });
        run("errno", i -> {
            long parsed = (long) PARSE.invokeExact(SCRATCH, HUGE, MemorySegment.NULL, i % 2 == 0 ? 10 : 99);
            return parsed + " " + SCRATCH.get(JAVA_INT, 0);
        });
        run("errno in the heap", i -> {
            int[] state = new int[3];
            return (int) CLOSE.invokeExact(MemorySegment.ofArray(state).asSlice(4), -1) + Arrays.toString(state);
        });
        run("critical", i -> {
            int[] target = new int[4];
            SCRATCH.set(JAVA_INT, 0, i);
            MOVE.invokeExact(MemorySegment.ofArray(target).asSlice(8), SCRATCH, 4L);
            return Arrays.toString(target);
        });
        run("upcall", i -> {
            MemorySegment numbers = RESULTS.allocateFrom(JAVA_INT, 50, i % 100, -i);
            SORT.invokeExact(numbers, 3L, 4L, COMPARE);
            return Arrays.toString(numbers.toArray(JAVA_INT));
        });
        run("stack and mixed results", i -> {
            MemorySegment pair = MemorySegment.ofArray(new double[] {i, 0.25});
            MemorySegment big = MemorySegment.ofArray(new long[] {1, 2, i});
            return longs((MemorySegment) SPILL.invokeExact(RESULTS, pair, pair, pair, pair, 1.5f, (byte) i, big, -8.0));
        });
        run("result in memory", i -> {
            MemorySegment mixed = MemorySegment.ofArray(new long[] {Double.doubleToLongBits(i), -i});
            return longs((MemorySegment) WIDEN.invokeExact(RESULTS, mixed));
        });
    }
}
