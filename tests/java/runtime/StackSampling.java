package runtime;

import checks.Await;
import checks.Check;
import checks.Together;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import stressctl.Stresser;

/**
 * A thread that never blocks or allocates can be stopped for a sample, and the sample is a stack that it could have.
 */
public final class StackSampling {
    private static final List<String> CALL_ORDER = List.of("spin", "outer", "inner", "leaf");

    private static volatile boolean done;
    private static volatile long result;

    private StackSampling() {}

    private static long leaf(long value) {
        return value * 31 + 7;
    }

    private static long inner(long value) {
        for (long i = value & 0xfff; i > 0; i--) {
            value = leaf(value);
        }
        return value;
    }

    private static long outer(long value) {
        return inner(value + 1) ^ inner(value >>> 3);
    }

    private static void spin() {
        while (!done) {
            result = outer(result);
        }
    }

    private static List<String> ownFrames(StackTraceElement[] trace) {
        List<String> names = new ArrayList<>();
        for (StackTraceElement frame : trace) {
            if (frame.getClassName().equals(StackSampling.class.getName())) {
                names.add(0, frame.getMethodName());
            }
        }
        return names;
    }

    public static void main(String[] args) throws Throwable {
        Thread spinner = Together.background("spinner", StackSampling::spin);
        Await.until("the thread spins", () -> result != 0);
        new Stresser(1000).repeat(random -> {
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            List<String> frames = ownFrames(random.nextBoolean()
                    ? spinner.getStackTrace()
                    : threads.getThreadInfo(spinner.getId(), Integer.MAX_VALUE).getStackTrace());
            Check.that(!frames.isEmpty(), "the sample has frames");
            Check.alike(CALL_ORDER.subList(0, Math.min(frames.size(), CALL_ORDER.size())), frames, "the sample");
            Thread.sleep(1);
        });
        done = true;
        spinner.join();
    }
}
