package stressctl.jtreg;

import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;

/**
 * Runs a class by jtreg's rules: {@code Wrapper main|driver|testng|junit CLASS ARGS...}.
 *
 * <p>The exit status is 95 for a pass, 97 for a failure and 98 for an error. Before it, a line on standard error says
 * the same: {@code STATUS:Passed.}, {@code STATUS:Failed.} or {@code STATUS:Error.}, the cause, and after a tab the
 * frame that threw. It needs no permission, since a test may run under any policy.
 *
 * <p>Every test pays for this class's start-up, so it uses no lambda.
 */
public final class Wrapper extends ThreadGroup implements Runnable {
    private static final int PASSED = 95;
    private static final int FAILED = 97;
    private static final int ERROR = 98;
    private static final int MAX_CAUSES = 32;
    private static final int MAX_MESSAGE = 2000;
    private static final String[] NOT_THE_TEST = {"java.", "javax.", "jdk.", "sun.", "org.testng.", "org.junit."};

    private static final byte[] OUT_OF_MEMORY =
            "\nSTATUS:Failed. java.lang.OutOfMemoryError\n".getBytes(StandardCharsets.US_ASCII);

    /** Loading a class allocates, so those on the way to a verdict are loaded before a test can fill the heap. */
    private static final Class<?>[] PRELOADED = {
        InvocationTargetException.class, ReflectiveOperationException.class, InterruptedException.class,
        OutOfMemoryError.class, ThreadDeath.class, Throwable.class, PrintStream.class, Frameworks.NothingRan.class,
    };

    /** A test may replace {@code System.err}. */
    private final PrintStream log = System.err;

    private final Runtime runtime = Runtime.getRuntime();
    private final String[] command;

    /** Released to make room for a verdict when a test has filled the heap. */
    private byte[] reserve = new byte[128 * 1024];

    private Wrapper(String[] command) {
        super("MainThreadGroup");
        this.command = command;
    }

    public static void main(String[] command) throws ClassNotFoundException {
        // Runtime.exit needs it, and may find the heap full.
        Class.forName("java.lang.Shutdown");
        Wrapper test = new Wrapper(command);
        Thread thread = new Thread(test, test, "MainThread");
        thread.start();
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException byTheTest) {
                continue;
            }
        }
        test.exit(PASSED, null, null);
    }

    @Override
    public void run() {
        try {
            Class<?> type = Class.forName(command[1], false, ClassLoader.getSystemClassLoader());
            switch (command[0]) {
                case "testng" -> Frameworks.runTestNg(type);
                case "junit" -> Frameworks.runJUnit(type);
                default -> runMain(type);
            }
        } catch (Frameworks.NothingRan nothing) {
            exit(PASSED, nothing.getMessage(), null);
        } catch (InvocationTargetException wrapped) {
            reserve = null;
            Throwable thrown = wrapped.getCause();
            if (thrown.getClass().getName().equals("jtreg.SkippedException")) {
                exit(PASSED, String.valueOf(thrown.getMessage()), null);
            }
            exit(FAILED, null, thrown);
        } catch (ReflectiveOperationException unusable) {
            exit(ERROR, null, unusable);
        }
    }

    private void runMain(Class<?> type) throws ReflectiveOperationException {
        Method main = type.getMethod("main", String[].class);
        if (!Modifier.isStatic(main.getModifiers())) {
            throw new NoSuchMethodException(type.getName() + ".main is not static");
        }
        String[] arguments = new String[command.length - 2];
        System.arraycopy(command, 2, arguments, 0, arguments.length);
        main.invoke(null, (Object) arguments);
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        if (!(thrown instanceof ThreadDeath)) {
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
        return !className.startsWith("stressctl.");
    }

    private static String oneLine(String text) {
        String kept = text.substring(0, Math.min(text.length(), MAX_MESSAGE));
        return kept.replace('\n', ' ').replace('\r', ' ').replace('\t', ' ');
    }
}
