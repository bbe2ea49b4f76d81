package runtime;

import checks.Check;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;

/** A thread adds about its stack to the writable memory, which is what `ulimit -d` and strict overcommit count. */
public final class ThreadFootprint {
    private static final int THREADS = 200;
    private static final int STACK_KILOBYTES = 1024;

    private ThreadFootprint() {}

    private static long writableKilobytes() throws IOException {
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.replaceFirst("(?s).*VmData:\\s*(\\d+).*", "$1"));
    }

    /** Starts threads that wait for the phaser, and gives the kilobytes that each has added. */
    private static long startThreads(Phaser measured) throws IOException, InterruptedException {
        CountDownLatch started = new CountDownLatch(THREADS);
        long before = writableKilobytes();
        for (int i = 0; i < THREADS; i++) {
            Runnable idle = () -> {
                started.countDown();
                measured.awaitAdvance(0);
            };
            new Thread(null, idle, "idle", STACK_KILOBYTES * 1024).start();
        }
        started.await();
        return (writableKilobytes() - before) / THREADS;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Phaser measured = new Phaser(1);
        // A forked VM starts its own threads when it first needs them, which is no cost of these.
        startThreads(measured);
        System.gc();
        long each = startThreads(measured);
        measured.arrive();
        Check.that(each < 4 * STACK_KILOBYTES, "a thread takes " + each + " KB");
    }
}
