package foreign;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import bench.Workload;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Ten thousand of the shortest calls between Java and C, and as many loads from native memory. */
@SuppressWarnings("restricted")
public final class Crossings {
    private static final int COUNT = 10_000;
    private static final FunctionDescriptor UNARY = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
    private static final MethodHandle ORDINARY = LibC.function("abs", UNARY);
    private static final MethodHandle CRITICAL = LibC.function("abs", UNARY, Linker.Option.critical(false));
    private static final MethodHandle ROUND_TRIP =
            LibC.LINKER.downcallHandle(LibC.callback(MethodHandles.lookup(), "negate", UNARY), UNARY);

    private Crossings() {}

    private static int negate(int number) {
        return -number;
    }

    public static final class Downcall extends Workload {
        public Downcall() {}

        @Override
        public long run() throws Throwable {
            long sum = 0;
            for (int i = 0; i < COUNT; i++) {
                sum += (int) ORDINARY.invokeExact(-i);
            }
            return sum;
        }
    }

    public static final class CriticalDowncall extends Workload {
        public CriticalDowncall() {}

        @Override
        public long run() throws Throwable {
            long sum = 0;
            for (int i = 0; i < COUNT; i++) {
                sum += (int) CRITICAL.invokeExact(-i);
            }
            return sum;
        }
    }

    public static final class Upcall extends Workload {
        public Upcall() {}

        @Override
        public long run() throws Throwable {
            long sum = 0;
            for (int i = 0; i < COUNT; i++) {
                sum += (int) ROUND_TRIP.invokeExact(-i);
            }
            return sum;
        }
    }

    public static final class SegmentSum extends Workload {
        private final MemorySegment numbers = Arena.ofAuto().allocate(JAVA_INT, COUNT).fill((byte) 1);

        public SegmentSum() {}

        @Override
        public long run() {
            long sum = 0;
            for (long i = 0; i < numbers.byteSize() / JAVA_INT.byteSize(); i++) {
                sum += numbers.getAtIndex(JAVA_INT, i);
            }
            return sum;
        }
    }
}
