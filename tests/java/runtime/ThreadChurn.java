package runtime;

import checks.Check;
import checks.Garbage;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import stressctl.Stresser;

/** Short-lived threads start, inherit, end and are joined while others collect and list them. */
public final class ThreadChurn {
    private static final InheritableThreadLocal<Long> HEIRLOOM = new InheritableThreadLocal<>();

    private ThreadChurn() {}

    private static void startAndJoin(Random random) throws InterruptedException {
        long value = random.nextLong();
        HEIRLOOM.set(value);
        RuntimeException failure = random.nextBoolean() ? new IllegalStateException() : null;
        Object[] reported = new Object[2];
        Thread child = new Thread(() -> {
            reported[0] = HEIRLOOM.get();
            if (failure != null) {
                throw failure;
            }
        });
        child.setUncaughtExceptionHandler((thread, thrown) -> reported[1] = thrown);
        Check.same(Thread.State.NEW, child.getState(), "the state before the start");
        child.start();
        child.join();
        Check.alike(new Object[] {value, failure}, reported, "what the child left");
        Check.same(Thread.State.TERMINATED, child.getState(), "the state after the join");
        Check.fails(IllegalThreadStateException.class, "a second start", child::start);
    }

    public static void main(String[] args) throws Throwable {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long startedBefore = threads.getTotalStartedThreadCount();
        AtomicLong children = new AtomicLong();
        Stresser stresser = new Stresser(1000);
        Garbage.during(stresser);
        stresser.spawn("parent", 3, random -> {
            startAndJoin(random);
            children.incrementAndGet();
        });
        stresser.repeat(random -> {
            Check.that(Thread.getAllStackTraces().containsKey(Thread.currentThread()), "the listing thread is listed");
            Thread.sleep(2);
        });
        Check.that(threads.getTotalStartedThreadCount() >= startedBefore + children.get(), "every start is counted");
    }
}
