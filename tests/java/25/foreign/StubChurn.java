package foreign;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import checks.Await;
import checks.Check;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import stressctl.Stresser;

/** Each upcall stub calls its own target, and gives up that target and its room in the code cache with its arena. */
@SuppressWarnings("restricted")
public final class StubChurn {
    private static final FunctionDescriptor ADD = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
    private static final MethodHandle CALL = LibC.LINKER.downcallHandle(ADD);

    private StubChurn() {}

    private static WeakReference<AtomicLong> callOnce(long start) throws Throwable {
        AtomicLong counter = new AtomicLong(start);
        MethodHandle add = MethodHandles.lookup().bind(counter, "addAndGet", MethodType.methodType(long.class, long.class));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment stub = LibC.LINKER.upcallStub(add, ADD, arena);
            Check.equal(start + 5, (long) CALL.invokeExact(stub, 5L), "the sum");
        }
        return new WeakReference<>(counter);
    }

    public static void main(String[] args) throws Throwable {
        Await.cleared("a freed stub keeps no target alive", List.of(callOnce(1)));
        // More than the code cache can hold at once.
        for (int i = 0; i < Stresser.iterations(20_000); i++) {
            callOnce(i);
        }
    }
}
