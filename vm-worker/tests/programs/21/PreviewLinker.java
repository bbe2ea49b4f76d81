// flags: --enable-preview --enable-native-access=ALL-UNNAMED
// until: 21
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** The foreign linker as 21 previews it: a trivial call, an upcall that returns a struct, and a shared arena's end. */
public class PreviewLinker {
    static final Linker LINKER = Linker.nativeLinker();
    static final FunctionDescriptor HALVE = FunctionDescriptor.of(
            MemoryLayout.structLayout(ValueLayout.JAVA_LONG, ValueLayout.JAVA_DOUBLE), ValueLayout.JAVA_LONG);
    static final MethodHandle CALL = LINKER.downcallHandle(HALVE);
    static final MethodHandle MAGNITUDE = LINKER.downcallHandle(
            LINKER.defaultLookup().find("labs").orElseThrow(),
            FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG),
            Linker.Option.isTrivial());

    static MemorySegment halve(long number) {
        return MemorySegment.ofArray(new long[] {number / 2, Double.doubleToLongBits(number / 2.0)});
    }

    static double both(MemorySegment function, SegmentAllocator results, long number) throws Throwable {
        long magnitude = (long) MAGNITUDE.invokeExact(number);
        MemorySegment halves = (MemorySegment) CALL.invokeExact(function, results, magnitude);
        return halves.get(ValueLayout.JAVA_LONG, 0) + halves.get(ValueLayout.JAVA_DOUBLE, 8);
    }

    public static void main(String[] args) throws Throwable {
        Arena arena = Arena.ofShared();
        MethodHandle halve = MethodHandles.lookup().findStatic(PreviewLinker.class, "halve", HALVE.toMethodType());
        MemorySegment function = LINKER.upcallStub(halve, HALVE, arena);
        SegmentAllocator results = SegmentAllocator.prefixAllocator(Arena.global().allocate(16, 8));
        double sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += both(function, results, 100 - i);
        }
        System.out.println(sum);
        arena.close();
        try {
            both(function, results, 1);
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
    }
}
