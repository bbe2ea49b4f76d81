package stressctl;

/**
 * Ends the VM after a pass without {@code Runtime.exit}, where that is slow.
 *
 * <p>From 21 on, {@code Runtime.exit} starts the logging system to ask whether it should log the call. That loads some 300
 * classes, and takes longer than a small test. A VM whose last thread ends runs the same shutdown hooks, and logs nothing.
 */
public final class Ending extends Thread {
    private static final boolean IS_EXIT_SLOW = hasMethod(Thread.class, "isVirtual");
    /** Less than the logging takes, so the threads that a test has left run no longer than they would. */
    private static final long PATIENCE_MILLISECONDS = 20;

    private Ending() {
        super(null, null, "Ending", 0);
        setDaemon(true);
    }

    public static boolean isExitSlow() {
        return IS_EXIT_SLOW;
    }

    /** Makes the VM end with status 0. If this returns, the caller, which is the first thread, must return too. */
    public static void succeed() {
        if (IS_EXIT_SLOW) {
            try {
                new Ending().start();
                return;
            } catch (OutOfMemoryError | SecurityException noThread) {
                // The slow way needs no thread.
            }
        }
        Runtime.getRuntime().exit(0);
    }

    /** The test may have left threads that would keep the VM alive. If the hooks are running, this waits for them. */
    @Override
    public void run() {
        try {
            sleep(PATIENCE_MILLISECONDS);
        } catch (InterruptedException byTheTest) {
            // The VM only ends sooner.
        }
        Runtime.getRuntime().exit(0);
    }

    private static boolean hasMethod(Class<?> type, String name) {
        try {
            return type.getMethod(name) != null;
        } catch (NoSuchMethodException earlierRelease) {
            return false;
        }
    }
}
