package stressctl;

import java.util.concurrent.ThreadFactory;

/** Makes the thread that runs a test's main method: a virtual one under {@code --thread-factory virtual}. */
public final class MainThread {
    /** What {@code Thread.stop} throws. It is named in a string because the JDK is going to remove it. */
    private static final Class<?> THREAD_DEATH = classOrNull("java.lang.ThreadDeath");

    private MainThread() {}

    /** A virtual thread cannot join a group, so the group only handles its uncaught exception. */
    public static Thread create(ThreadGroup group, Runnable task, String name) {
        if (!wantsVirtual()) {
            return new Thread(group, task, name);
        }
        Thread thread = virtualThreads().newThread(task);
        thread.setName(name);
        thread.setUncaughtExceptionHandler(group);
        return thread;
    }

    /** Whether a thread that ended with this was stopped, which is no failure. */
    public static boolean wasStopped(Throwable thrown) {
        return THREAD_DEATH != null && THREAD_DEATH.isInstance(thrown);
    }

    private static Class<?> classOrNull(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException removed) {
            return null;
        }
    }

    private static boolean wantsVirtual() {
        try {
            return "Virtual".equals(System.getProperty("test.thread.factory"));
        } catch (SecurityException deniedByTheTestsPolicy) {
            return false;
        }
    }

    private static ThreadFactory virtualThreads() {
        try {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        } catch (ReflectiveOperationException missing) {
            throw new UnsupportedOperationException("this JDK has no virtual threads", missing);
        }
    }
}
