package foreign;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import checks.Await;
import checks.Check;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.concurrent.FutureTask;

/**
 * A thread that waits in a C function holds up no collection, shows its stack, keeps its arena open, and goes on rightly
 * in code that was invalidated meanwhile.
 */
public final class BlockedDowncall {
    private static final FunctionDescriptor TRANSFER = FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);
    private static final MethodHandle PIPE = LibC.function("pipe", FunctionDescriptor.of(JAVA_INT, ADDRESS));
    private static final MethodHandle READ = LibC.function("read", TRANSFER);
    private static final MethodHandle WRITE = LibC.function("write", TRANSFER);
    private static final int WARM_UP = 30_000;

    private static Scale scale = new Scale();

    private static class Scale {
        long factor() {
            return 1;
        }
    }

    /** Loading it invalidates the code that has inlined the only implementation. */
    private static final class Tenfold extends Scale {
        @Override
        long factor() {
            return 10;
        }

        static Scale make() {
            return new Tenfold();
        }
    }

    private BlockedDowncall() {}

    private static long receive(int descriptor, MemorySegment buffer, long[] held) throws Throwable {
        return (long) READ.invokeExact(descriptor, buffer, 8L) * scale.factor() + held[0];
    }

    private static void send(int descriptor, MemorySegment message) throws Throwable {
        Check.equal(8, (long) WRITE.invokeExact(descriptor, message, 8L), "the bytes written");
    }

    private static boolean waitsInReceive(Thread thread) {
        return Arrays.stream(thread.getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("receive"));
    }

    /** Linux shows a waiting thread's system call, and then its arguments in hexadecimal. */
    private static boolean isAnyThreadReading(int descriptor) {
        for (File task : new File("/proc/self/task").listFiles()) {
            try {
                String[] call = Files.readString(task.toPath().resolve("syscall")).split(" ");
                if (call.length > 3 && call[1].equals("0x" + Integer.toHexString(descriptor)) && call[3].equals("0x8")) {
                    return true;
                }
            } catch (IOException threadHasEnded) {
                continue;
            }
        }
        return false;
    }

    public static void main(String[] args) throws Throwable {
        Arena arena = Arena.ofShared();
        MemorySegment ends = arena.allocate(JAVA_INT, 2);
        Check.equal(0, (int) PIPE.invokeExact(ends), "making a pipe");
        int in = ends.getAtIndex(JAVA_INT, 0);
        int out = ends.getAtIndex(JAVA_INT, 1);
        MemorySegment buffer = arena.allocate(JAVA_LONG);
        MemorySegment message = Arena.global().allocateFrom(JAVA_LONG, 42);
        for (int i = 0; i < WARM_UP; i++) {
            send(out, message);
            receive(in, buffer, new long[1]);
        }

        FutureTask<Long> result = new FutureTask<>(() -> {
            try {
                return receive(in, buffer, new long[] {1000});
            } catch (Throwable thrown) {
                throw new AssertionError(thrown);
            }
        });
        Thread reader = Thread.ofPlatform().daemon().start(result);
        Await.until("the reader waits in the system call", () -> isAnyThreadReading(in));
        Check.that(waitsInReceive(reader), "the reader's stack shows its caller");
        System.gc();
        Check.fails(IllegalStateException.class, "closing the buffer's arena", arena::close);
        scale = Tenfold.make();
        send(out, message);
        Check.equal(1080, result.get(), "the result of the blocked frame");
        arena.close();
    }
}
