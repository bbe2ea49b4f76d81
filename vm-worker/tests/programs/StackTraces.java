import java.lang.StackWalker.Option;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;

/** Stack traces and stack walks name the same frames and lines however the methods were compiled. */
public class StackTraces {
    static class Built {
        final Throwable origin;

        Built() {
            origin = new IllegalStateException(new Error());
        }
    }

    static class Caller {
        static final Throwable FROM_INITIALIZER = new Throwable();

        static Class<?> ask() {
            return whoCalls();
        }
    }

    static Class<?> whoCalls() {
        return StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    }

    static String own(StackTraceElement[] trace) {
        StringBuilder text = new StringBuilder();
        for (StackTraceElement frame : trace) {
            // HotSpot shows hidden frames in another thread's trace, and their names hold an address.
            if (frame.getClassName().startsWith("StackTraces") && !frame.getClassName().contains("/")) {
                text.append(frame).append(' ');
            }
        }
        return text.toString();
    }

    static Throwable inner(int i) {
        if (i % 2 == 0) {
            return new Built().origin;
        }
        return new Throwable();
    }

    static Throwable outer(int i) {
        return i % 3 == 0
                ? inner(i)
                : inner(i + 1);
    }

    static String walk(int depth) {
        if (depth > 0) {
            return walk(depth - 1);
        }
        return StackWalker.getInstance().walk(frames -> frames.skip(depth + 38)
                .map(frame -> frame.getMethodName() + ":" + frame.getLineNumber() + "@" + frame.getByteCodeIndex())
                .collect(Collectors.joining(" ")));
    }

    static int deepTrace(int depth) {
        return depth == 0 ? new Throwable().getStackTrace().length : deepTrace(depth - 1);
    }

    static int element(int[] array, int index) {
        return array[index];
    }

    static void blockOn(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Set<String> distinct = new LinkedHashSet<>();
        for (int i = 0; i < 6000; i++) {
            Throwable made = outer(i);
            if (i % 97 == 0) {
                distinct.add(own(made.getStackTrace()));
                distinct.add(walk(40));
                distinct.add(Caller.ask().getName());
            }
        }
        distinct.forEach(System.out::println);

        int[] array = new int[8000];
        try {
            for (int i = 0; ; i++) {
                array[0] += element(array, i);
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(own(e.getStackTrace()));
        }
        System.out.println(own(Caller.FROM_INITIALIZER.getStackTrace()));
        Callable<Throwable> lambda = () -> outer(1);
        System.out.println(Arrays.toString(lambda.call().getStackTrace()));
        System.out.println(own(((Throwable) StackTraces.class.getDeclaredMethod("outer", int.class).invoke(null, 3)).getStackTrace()));
        System.out.println(own(outer(0).fillInStackTrace().getStackTrace()));
        System.out.println("depth limit " + deepTrace(1500));
        try {
            Class.forName("absent.Type", false, null);
        } catch (ClassNotFoundException e) {
            StackTraceElement top = e.getStackTrace()[0];
            System.out.println(top.getModuleName() + " " + top.getMethodName() + " " + top.isNativeMethod());
        }

        CountDownLatch latch = new CountDownLatch(1);
        Thread other = new Thread(() -> blockOn(latch));
        other.start();
        while (other.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        System.out.println(own(other.getStackTrace()) + "| " + own(Thread.getAllStackTraces().get(Thread.currentThread())));
        latch.countDown();
        other.join();
        System.out.println("frames of a finished thread: " + other.getStackTrace().length);
    }
}
