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
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import stressctl.Stresser;

/** A thread that C code has made becomes a daemon at its first upcall, and has left the VM when it ends. */
public final class NativeThreads {
    private static final MethodHandle CREATE =
            LibC.function("pthread_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, JAVA_LONG));
    private static final MethodHandle JOIN =
            LibC.function("pthread_join", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS));
    private static final MemorySegment BODY =
            LibC.callback(MethodHandles.lookup(), "body", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    private static final Map<Long, Thread> STARTED = new ConcurrentHashMap<>();

    private NativeThreads() {}

    private static long body(long token) {
        Garbage.allocate(16);
        STARTED.put(token, Thread.currentThread());
        return ~token;
    }

    private static void startAndJoin(Random random) throws Throwable {
        long token = random.nextLong();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment word = arena.allocate(JAVA_LONG);
            Check.equal(0, (int) CREATE.invokeExact(word, MemorySegment.NULL, BODY, token), "starting a thread");
            Check.equal(0, (int) JOIN.invokeExact(word.get(JAVA_LONG, 0), word), "joining it");
            Check.equal(~token, word.get(JAVA_LONG, 0), "its result");
        }
        Thread thread = STARTED.remove(token);
        Check.that(thread.isDaemon(), "it was a daemon");
        Check.same(Thread.State.TERMINATED, thread.getState(), "its state");
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1000);
        Garbage.during(stresser);
        stresser.spawn("starter", 2, NativeThreads::startAndJoin);
        stresser.finish();
    }
}
