import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadMXBean;
import java.util.Set;
import java.util.TreeSet;

/** Which frame holds which monitor, in frames that are interpreted, compiled, inlined and entered in a loop. */
public class HeldMonitors {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final Object CONSTANT = new Constant();
    static final Set<String> SEEN = new TreeSet<>();
    static Object first = new First(), second = new Second(), third = new Third();

    static final class Constant {}

    static final class First {}

    static final class Second {}

    static final class Third {}

    static String monitorsOf(Thread thread) {
        StringBuilder text = new StringBuilder();
        for (MonitorInfo info : THREADS.getThreadInfo(new long[] {thread.getId()}, true, false)[0].getLockedMonitors()) {
            text.append(info.getClassName()).append(" in ").append(info.getLockedStackFrame().getMethodName()).append("; ");
        }
        return text.toString();
    }

    /** It looks often enough for the look to be compiled. */
    static void look(String place, int round) {
        if (round % 101 == 0) SEEN.add(place + ": " + monitorsOf(Thread.currentThread()));
    }

    static void blocks(int round) {
        synchronized (first) {
            synchronized (CONSTANT) {
                callee(round);
            }
            look("outer block", round);
        }
        look("no block", round);
    }

    static void callee(int round) {
        synchronized (round % 2 == 0 ? second : third) {
            look("callee", round);
        }
    }

    /** Its handler ends as the handler of a block does. */
    static void catching(int round) {
        synchronized (first) {
            try {
                look("try", round);
                if (round % 3 == 0) throw new IllegalStateException();
            } catch (IllegalStateException expected) {
                // It leads straight to the monitorexit.
            }
        }
    }

    synchronized void method(int round) {
        ofClass(round);
    }

    static synchronized void ofClass(int round) {
        synchronized (second) {
            look("methods", round);
        }
    }

    static void loops() {
        for (int outer = 0; outer < 4; outer++) {
            synchronized (outer % 2 == 0 ? first : second) {
                for (int round = 0; round < 40_000; round++) {
                    if (round % 13 == 0) look("loop " + outer % 2, round);
                }
            }
        }
    }

    static void enter(HeldMonitors target) {
        synchronized (third) {
            target.method(1);
        }
    }

    /** A frame does not hold what it is blocked on. */
    static void block(Object lock, Runnable task) throws InterruptedException {
        Thread thread = new Thread(task);
        synchronized (lock) {
            thread.start();
            while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            System.out.println("blocked: " + monitorsOf(thread));
        }
        thread.join();
    }

    public static void main(String[] args) throws InterruptedException {
        HeldMonitors target = new HeldMonitors();
        for (int round = 0; round < 16_000; round++) {
            blocks(round);
            catching(round);
            target.method(round);
            enter(target);
        }
        loops();
        SEEN.forEach(System.out::println);
        block(target, () -> enter(target));
        block(second, () -> enter(target));
        block(CONSTANT, () -> blocks(1));
    }
}
