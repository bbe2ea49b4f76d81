package stressctl;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;

/**
 * Runs a test's main method and tells the runner how it ended: {@code MainWrapper CLASS ARGS...}.
 *
 * <p>It appends lines to the file that the property {@code stressctl.status} names: {@code started}, then one of
 * {@code passed}, {@code failed}, {@code skipped} and {@code error}, followed by {@code exception}, {@code message} and
 * {@code frame} lines. A test that calls {@code System.exit} leaves only the first. The exit status is 0, or 1 for a
 * failure or an error.
 *
 * <p>Every test pays for this class's start-up, so it uses no lambda and no string concatenation.
 */
public final class MainWrapper extends ThreadGroup implements Runnable {
    private static final int MAX_FRAMES = 32;
    private static final int MAX_MESSAGE = 2000;
    private static final byte[] PASSED = bytes("passed\n");
    private static final byte[] FAILED = bytes("failed\n");
    private static final byte[] SKIPPED = bytes("skipped\n");
    private static final byte[] ERROR = bytes("error\n");
    private static final byte[] OUT_OF_MEMORY = bytes("exception java.lang.OutOfMemoryError\n");

    /** Loading a class allocates, so those on the way to a verdict are loaded before a test can fill the heap. */
    private static final Class<?>[] PRELOADED = {
        InvocationTargetException.class, IllegalAccessException.class, InterruptedException.class,
        OutOfMemoryError.class, Throwable.class, PrintStream.class,
    };

    /**
     * Released to make room for a stack trace when a test has filled the heap. G1 cannot always use so little. It is
     * static so that a forked test inherits it.
     */
    private static byte[] reserve = new byte[128 * 1024];

    private final String className;
    private final String[] arguments;
    private final OutputStream status;
    private final Object lock = new Object();
    private byte[] verdict;

    private MainWrapper(String[] command, OutputStream status) {
        super("test");
        this.className = command[0];
        this.arguments = new String[command.length - 1];
        System.arraycopy(command, 1, arguments, 0, arguments.length);
        this.status = status;
    }

    public static void main(String[] command) throws IOException, ClassNotFoundException {
        String file = System.clearProperty("stressctl.status");
        OutputStream status = new FileOutputStream(file == null ? "/dev/null" : file, true);
        status.write(bytes("started\n"));
        Runtime runtime = Runtime.getRuntime();
        // The end needs these, and may find the heap full.
        Class.forName("java.lang.Shutdown");
        Class.forName("stressctl.Ending");
        MainWrapper test = new MainWrapper(command, status);
        // The group hears of its own threads even if the test replaces this handler, which hears of all the others.
        Thread.setDefaultUncaughtExceptionHandler(test);
        MainThread.create(test, test, "main").start();
        boolean hasPassed = test.awaitVerdict();
        try {
            System.out.flush();
            System.err.flush();
        } finally {
            if (hasPassed) {
                Ending.succeed();
            } else {
                runtime.exit(1);
            }
        }
    }

    @Override
    public void run() {
        Method main;
        try {
            Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
            main = type.getMethod("main", String[].class);
            if (!Modifier.isStatic(main.getModifiers())) {
                throw new NoSuchMethodException(className.concat(".main is not static"));
            }
            if (!Modifier.isPublic(main.getDeclaringClass().getModifiers())) {
                main.setAccessible(true);
            }
        } catch (ClassNotFoundException | NoSuchMethodException | RuntimeException missing) {
            conclude(ERROR, missing);
            return;
        }
        try {
            main.invoke(null, (Object) arguments);
            conclude(PASSED, null);
        } catch (IllegalAccessException inaccessible) {
            conclude(ERROR, inaccessible);
        } catch (InvocationTargetException wrapped) {
            reserve = null;
            Throwable thrown = wrapped.getCause();
            String name = thrown.getClass().getName();
            boolean skips = name.equals("stressctl.SkippedException") || name.equals("jtreg.SkippedException");
            conclude(skips ? SKIPPED : FAILED, thrown);
        }
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        if (!MainThread.wasStopped(thrown)) {
            conclude(FAILED, thrown);
        }
    }

    /** The first failure stands. It may come after a pass, from a shutdown hook. */
    private void conclude(byte[] outcome, Throwable thrown) {
        reserve = null;
        synchronized (lock) {
            if (verdict == FAILED || verdict == ERROR) {
                return;
            }
            verdict = outcome;
            try {
                status.write(outcome);
                if (thrown instanceof OutOfMemoryError) {
                    status.write(OUT_OF_MEMORY);
                }
                if (thrown != null) {
                    status.write(describe(thrown));
                    print(thrown);
                }
            } catch (Throwable unreportable) {
                // The verdict stands without its details, and the exit status still tells it.
                return;
            } finally {
                lock.notifyAll();
            }
        }
    }

    private boolean awaitVerdict() {
        synchronized (lock) {
            while (verdict == null) {
                try {
                    lock.wait();
                } catch (InterruptedException byTheTest) {
                    continue;
                }
            }
            return verdict == PASSED || verdict == SKIPPED;
        }
    }

    private static void print(Throwable thrown) {
        System.err.print("Exception in thread \"");
        System.err.print(Thread.currentThread().getName());
        System.err.print("\" ");
        thrown.printStackTrace();
    }

    /** The frames are those of the innermost cause, which is where the trouble began. */
    private static byte[] describe(Throwable thrown) {
        Throwable origin = thrown;
        for (int depth = 0; depth < MAX_FRAMES && origin.getCause() != null; depth++) {
            origin = origin.getCause();
        }
        StringBuilder lines = new StringBuilder();
        line(lines, "exception ", thrown.getClass().getName());
        String message = thrown.getMessage();
        if (message != null || origin != thrown) {
            line(lines, "message ", message != null ? message : origin.toString());
        }
        StackTraceElement[] frames = origin.getStackTrace();
        for (int i = 0; i < frames.length && i < MAX_FRAMES; i++) {
            StackTraceElement frame = frames[i];
            StackTraceElement withoutModule = new StackTraceElement(
                    frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber());
            line(lines, "frame ", withoutModule.toString());
        }
        return bytes(lines.toString());
    }

    private static void line(StringBuilder lines, String key, String value) {
        String kept = value.substring(0, Math.min(value.length(), MAX_MESSAGE));
        lines.append(key).append(kept.replace('\n', ' ')).append('\n');
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
