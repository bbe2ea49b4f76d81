package foreign;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import checks.Check;
import checks.Garbage;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import stressctl.Stresser;

/** A virtual thread keeps its confined arena from carrier to carrier, and keeps its carrier while C is on its stack. */
@SuppressWarnings("restricted")
public final class VirtualCallers {
    private static final FunctionDescriptor NULLARY = FunctionDescriptor.of(JAVA_LONG);
    private static final MethodHandle CARRIER = LibC.function("pthread_self", NULLARY);
    private static final MethodHandle THROUGH_C =
            LibC.LINKER.downcallHandle(LibC.callback(MethodHandles.lookup(), "carrierAfterWaiting", NULLARY), NULLARY);

    private VirtualCallers() {}

    private static long carrier() {
        try {
            return (long) CARRIER.invokeExact();
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }

    /** Zero if the thread has moved. */
    private static long carrierAfterWaiting() {
        long before = carrier();
        Thread.yield();
        LockSupport.parkNanos(1000);
        return carrier() == before ? before : 0;
    }

    private static void work() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_LONG);
            for (int i = 0; i < 100; i++) {
                count.set(JAVA_LONG, 0, count.get(JAVA_LONG, 0) + 1);
                Thread.yield();
            }
            Check.equal(100, count.get(JAVA_LONG, 0), "the count");
            Check.that((long) THROUGH_C.invokeExact() != 0, "an upcall stays on its carrier");
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1000);
        Garbage.during(stresser);
        stresser.repeat(random -> {
            try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
                List<Future<?>> results = new ArrayList<>();
                for (int i = 0; i < 20; i++) {
                    results.add(threads.submit(VirtualCallers::work));
                }
                for (Future<?> result : results) {
                    result.get();
                }
            }
        });
    }
}
