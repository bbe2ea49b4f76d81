package stressctl.jtreg;

import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import stressctl.Ending;
import stressctl.MainThread;

/**
 * Runs a class by jtreg's rules: {@code MainWrapper main|driver|testng|junit CLASS ARGS...}.
 *
 * <p>The exit status is 95 for a pass, 97 for a failure and 98 for an error. Before it, a line on standard error says
 * the same: {@code STATUS:Passed.}, {@code STATUS:Failed.} or {@code STATUS:Error.}, the cause, and after a tab the
 * frame that threw. It needs no permission, since a test may run under any policy.
 *
 * <p>Under {@code -Dstressctl.mayReturn=true} a test whose main method has returned may instead end with the line
 * {@code STATUS:Passed. Returned.} and status 0, which is quicker on some releases: see {@link Ending}.
 *
 * <p>Every test pays for this class's start-up, so it uses no lambda.
 */
public final class Wrapper extends ThreadGroup {
    private static final int PASSED = 95;
    private static final int FAILED = 97;
    private static final int ERROR = 98;
    private static final int MAX_CAUSES = 32;
    private static final int MAX_MESSAGE = 2000;
    private static final String[] NOT_THE_TEST = {
        "java.", "javax.", "jdk.", "sun.", "org.testng.", "org.junit.", "stressctl.", "com.sun.javatest.",
    };

    private static final byte[] OUT_OF_MEMORY =
            "\nSTATUS:Failed. java.lang.OutOfMemoryError\n".getBytes(StandardCharsets.US_ASCII);

    /** Loading a class allocates, so those on the way to a verdict are loaded before a test can fill the heap. */
    private static final Class<?>[] PRELOADED = {
        InvocationTargetException.class, ReflectiveOperationException.class, InterruptedException.class,
        OutOfMemoryError.class, Throwable.class, PrintStream.class,
        Methods.Failure.class, Methods.NothingRan.class,
    };

    /** A test may replace {@code System.err}. */
    private final PrintStream log = System.err;

    private final Runtime runtime = Runtime.getRuntime();
    private final String[] command;

    /** Released to make room for a verdict when a test has filled the heap. */
    private byte[] reserve = new byte[128 * 1024];

    public Wrapper(String[] command) {
        super("MainThreadGroup");
        this.command = command;
    }

    /** Runs the task in a thread of this group. If it ends without a verdict, the test has passed. */
    public void runToExit(Runnable task) throws ClassNotFoundException {
        // Runtime.exit needs it, and may find the heap full.
        Class.forName("java.lang.Shutdown");
        boolean mayReturn = mayReturn();
        Thread thread = MainThread.create(this, task, "MainThread");
        thread.start();
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException byTheTest) {
                continue;
            }
        }
        if (mayReturn && announceReturn()) {
            Ending.succeed();
        } else {
            exit(PASSED, null, null);
        }
    }

    private static boolean mayReturn() throws ClassNotFoundException {
        try {
            // It is loaded now, since the test may fill the heap.
            Class.forName("stressctl.Ending");
            return Boolean.getBoolean("stressctl.mayReturn") && Ending.isExitSlow();
        } catch (SecurityException underAPolicy) {
            return false;
        }
    }

    /** False if the line may not have arrived, so that only the exit status can tell. */
    private boolean announceReturn() {
        reserve = null;
        try {
            System.out.flush();
            log.println("\nSTATUS:Passed. Returned.");
            return !log.checkError();
        } catch (RuntimeException | Error byTheTest) {
            return false;
        }
    }

    public MainMethod findMain() throws ReflectiveOperationException {
        Class<?> type = Class.forName(command[1], false, ClassLoader.getSystemClassLoader());
        switch (command[0]) {
            case "testng":
                return new MainMethod(TestNg.class.getMethod("run", Class.class), null, type);
            case "junit":
                return new MainMethod(JUnit.class.getMethod("run", Class.class), null, type);
            default:
                return MainMethod.of(type, Arrays.copyOfRange(command, 2, command.length));
        }
    }

    /** Ends the test for what finding or calling its main method threw. */
    public void exitFor(Throwable problem) {
        reserve = null;
        if (!(problem instanceof InvocationTargetException)) {
            exit(problem instanceof ReflectiveOperationException ? ERROR : FAILED, null, problem);
        }
        Throwable thrown = problem.getCause();
        if (thrown instanceof Methods.Failure) {
            exit(FAILED, null, thrown.getCause());
        } else if (thrown instanceof Methods.NothingRan || isSkip(thrown)) {
            exit(PASSED, String.valueOf(thrown.getMessage()), null);
        } else {
            exit(FAILED, null, thrown);
        }
    }

    /** Only this very class skips a test, and no subclass. An OutOfMemoryError leaves no room to ask for a name. */
    static boolean isSkip(Throwable thrown) {
        return !(thrown instanceof OutOfMemoryError) && thrown.getClass().getName().equals("jtreg.SkippedException");
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        if (!MainThread.wasStopped(thrown)) {
            exit(FAILED, null, thrown);
        }
    }

    /** Even a string constant is allocated at its first use, so callers pass none. */
    private void exit(int status, String skip, Throwable thrown) {
        reserve = null;
        try {
            System.out.flush();
            if (thrown != null) {
                thrown.printStackTrace(log);
                log.println("\nSTATUS:" + (status == FAILED ? "Failed. " : "Error. ") + describe(thrown));
            } else {
                log.println(skip == null ? "\nSTATUS:Passed." : "\nSTATUS:Passed. Skipped: " + oneLine(skip));
            }
        } catch (OutOfMemoryError stillFull) {
            if (status == FAILED) {
                log.write(OUT_OF_MEMORY, 0, OUT_OF_MEMORY.length);
            }
        } finally {
            runtime.exit(status);
        }
    }

    /** The frame is of the innermost cause, which is where the trouble began. */
    private static String describe(Throwable thrown) {
        Throwable origin = thrown;
        for (int depth = 0; depth < MAX_CAUSES && origin.getCause() != null; depth++) {
            origin = origin.getCause();
        }
        for (StackTraceElement frame : origin.getStackTrace()) {
            if (isInTest(frame.getClassName())) {
                return oneLine(thrown.toString()) + "\t" + frame;
            }
        }
        return oneLine(thrown.toString());
    }

    private static boolean isInTest(String className) {
        for (String prefix : NOT_THE_TEST) {
            if (className.startsWith(prefix)) {
                return false;
            }
        }
        return true;
    }

    static String oneLine(String text) {
        String kept = text.substring(0, Math.min(text.length(), MAX_MESSAGE));
        return kept.replace('\n', ' ').replace('\r', ' ').replace('\t', ' ');
    }
}
