package stressctl.jtreg;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/**
 * Hears how each test method of TestNG or JUnit ends, and adds those up to the action's verdict.
 *
 * <p>If the property {@code stressctl.methods} names a file, each start and end is appended to it at once, so the
 * runner knows which method a crash or a timeout interrupted. A line has five fields between tabs: the event, which
 * is {@code started}, {@code passed}, {@code failed} or {@code skipped}, then the class, the method, the milliseconds
 * taken, and a reason.
 */
final class Methods {
    /** A test may replace {@code System.out}. */
    private final PrintStream log = System.out;

    private final OutputStream file;
    private int passed;
    private int failed;
    private int skipped;
    private Throwable failure;

    /** A method has failed, with the cause. */
    static final class Failure extends Exception {
        private static final long serialVersionUID = 1;

        Failure(Throwable cause) {
            super(cause);
        }
    }

    /** The class has no test method, or no data to call one with, or all of them were skipped. */
    static final class NothingRan extends Exception {
        private static final long serialVersionUID = 1;

        NothingRan(int skipped) {
            super(skipped == 0 ? "the class has no test method to run" : "every test method was skipped");
        }
    }

    Methods() throws IOException {
        String name = System.clearProperty("stressctl.methods");
        file = name == null ? null : new FileOutputStream(name, true);
    }

    synchronized void started(String type, String method) {
        write("started", type, method, 0, "");
    }

    synchronized void passed(String type, String method, long millis) {
        passed++;
        write("passed", type, method, millis, "");
    }

    synchronized void skipped(String type, String method, String reason) {
        skipped++;
        log.println("SKIPPED: " + type + "." + method + ": " + reason);
        write("skipped", type, method, 0, reason);
    }

    /** {@code invocation} tells the calls of a parameterized method apart, and is empty for any other. */
    synchronized void failed(String type, String method, String invocation, long millis, Throwable thrown) {
        failed++;
        // Under jtreg, SkippedException fails a method like any other exception. A real failure says more.
        if (failure == null || Wrapper.isSkip(failure)) {
            failure = thrown;
        }
        log.println(("FAILED: " + type + "." + method + " " + invocation).trim());
        thrown.printStackTrace(log);
        write("failed", type, method, millis, invocation.isEmpty() ? thrown.toString() : invocation + ": " + thrown);
    }

    /** Returns if the action has passed. */
    synchronized void conclude() throws Failure, NothingRan {
        log.println("Test methods: " + passed + " passed, " + failed + " failed, " + skipped + " skipped");
        if (failure != null) {
            throw new Failure(failure);
        }
        if (passed == 0) {
            throw new NothingRan(skipped);
        }
    }

    private void write(String event, String type, String method, long millis, String reason) {
        if (file == null) {
            return;
        }
        String name = Wrapper.oneLine(type) + "\t" + Wrapper.oneLine(method);
        String line = event + "\t" + name + "\t" + millis + "\t" + Wrapper.oneLine(reason) + "\n";
        try {
            file.write(line.getBytes(StandardCharsets.UTF_8));
        } catch (IOException unwritable) {
            throw new UncheckedIOException(unwritable);
        }
    }
}
