import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** A program recovers from StackOverflowError: finally blocks run, locks are released and the heap is intact. */
public class StackOverflow {
    interface Recursion {
        void run() throws Throwable;
    }

    static final Object LOCK = new Object();
    static MethodHandle handle;
    static Method method;
    static int depth;

    static long plain(long a, double b) {
        return plain(a + 1, b * 2) + a;
    }

    static void locked() {
        synchronized (LOCK) {
            depth++;
            try {
                locked();
            } finally {
                depth--;
            }
        }
    }

    /** Returns how many frames found their own array changed after the overflow. */
    static int allocating(int level) {
        int[] mine = {level};
        int damaged;
        try {
            damaged = allocating(level + 1);
        } catch (StackOverflowError e) {
            damaged = 0;
        }
        return damaged + (mine[0] == level ? 0 : 1);
    }

    static void throughHandle() throws Throwable {
        handle.invokeExact();
    }

    static void throughReflection() throws Throwable {
        try {
            method.invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static void overflow(String title, Recursion recursion) {
        int caught = 0;
        for (int round = 0; round < 3; round++) {
            try {
                recursion.run();
            } catch (StackOverflowError e) {
                caught++;
            } catch (Throwable e) {
                System.out.println(e);
            }
        }
        System.out.println(title + ": caught " + caught + ", depth " + depth + ", locked " + Thread.holdsLock(LOCK));
    }

    static void all() {
        overflow("plain", () -> plain(0, 1));
        overflow("locked", StackOverflow::locked);
        overflow("handle", StackOverflow::throughHandle);
        overflow("reflection", StackOverflow::throughReflection);
        System.out.println("damaged frames: " + allocating(0));
    }

    public static void main(String[] args) throws Exception {
        handle = MethodHandles.lookup().findStatic(StackOverflow.class, "throughHandle", MethodType.methodType(void.class));
        method = StackOverflow.class.getDeclaredMethod("throughReflection");
        // Loaded now, because there will be no stack left to load it with.
        System.out.println(new InvocationTargetException(null).getCause());
        Thread small = new Thread(null, StackOverflow::all, "small", 256 * 1024);
        small.start();
        small.join();
        overflow("main thread", () -> plain(0, 1));
    }
}
