package runtime;

import checks.Check;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** A thread for whose stack there is no address space stays new, and can be started once there is. */
public final class RefusedThreadStart {
    private static final long STACK_BYTES = 1L << 30;

    private RefusedThreadStart() {}

    public static void main(String[] arguments) throws Throwable {
        AtomicInteger runs = new AtomicInteger();
        Thread thread = new Thread(null, runs::incrementAndGet, "large", STACK_BYTES);
        // The first process leaves behind the thread that waits for the later ones.
        limitAddressSpace("unlimited");
        limitAddressSpace(Long.toString(addressSpaceInUse() + STACK_BYTES / 2));
        Check.fails(OutOfMemoryError.class, "the start", thread::start);
        limitAddressSpace("unlimited");
        Check.same(Thread.State.NEW, thread.getState(), "its state");
        Check.that(!thread.isAlive(), "it is not alive");
        thread.start();
        thread.join();
        Check.equal(1, runs.get(), "how often it ran");
    }

    private static long addressSpaceInUse() throws IOException {
        String pages = Files.readString(Path.of("/proc/self/statm")).split(" ")[0];
        return Long.parseLong(pages) * 4096;
    }

    private static void limitAddressSpace(String bytes) throws IOException, InterruptedException {
        String process = "--pid=" + ProcessHandle.current().pid();
        Process limiter = new ProcessBuilder("prlimit", process, "--as=" + bytes + ":").inheritIO().start();
        Check.equal(0, limiter.waitFor(), "the exit status of prlimit");
    }
}
