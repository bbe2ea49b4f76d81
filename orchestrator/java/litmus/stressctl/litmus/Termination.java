package stressctl.litmus;

import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** Starts the actor in a new thread, signals it, and sees whether it ends. */
final class Termination implements Sampler {
    /** The members of the crew. A new thread inherits the CPU of the one that starts it. */
    private static final int LAUNCHER = 0;
    private static final int SIGNALLER = 1;
    static final int THREADS = 2;

    /** An actor is stale after this much of its own CPU time, so a loaded host does not make it so. */
    private static final long MOST_CPU = TimeUnit.SECONDS.toNanos(2);

    /** For an actor that is blocked. */
    private static final long MOST_WAIT = TimeUnit.SECONDS.toNanos(30);

    private final TestClass test;
    private final Crew crew;
    private final Tally tally;
    private volatile boolean hasPrintedError;
    private boolean isStale;

    Termination(TestClass test, Crew crew, Tally tally) {
        this.test = test;
        this.crew = crew;
        this.tally = tally;
    }

    private final class Sample extends Thread {
        private final Object state = test.state == null ? null : TestClass.create(test.state);
        private final Object receiver = test.type == test.state ? state : test.newReceiver();
        volatile boolean hasStarted;
        volatile boolean hasThrown;

        Sample() throws ReflectiveOperationException {
            super("actor");
            setDaemon(true);
        }

        @Override
        public void run() {
            call(test.actors.get(0));
        }

        void call(Method method) {
            Object[] arguments = Arrays.stream(method.getParameterTypes())
                    .map(type -> type == Thread.class ? this : state)
                    .toArray();
            hasStarted = true;
            try {
                method.invoke(receiver, arguments);
            } catch (IllegalAccessException | InvocationTargetException thrown) {
                hasThrown = true;
                if (!hasPrintedError) {
                    hasPrintedError = true;
                    thrown.printStackTrace();
                }
            }
        }
    }

    @Override
    public List<Method> codeOf(int actor) {
        return Collections.singletonList(test.actors.get(actor));
    }

    @Override
    public boolean sampleFor(long nanos) throws Throwable {
        long deadline = System.nanoTime() + nanos;
        crew.run(member -> {
            if (member == SIGNALLER) {
                do {
                    tally.add(sample(), 1);
                } while (!isStale && System.nanoTime() - deadline < 0);
            }
        });
        return !isStale;
    }

    private String sample() throws ReflectiveOperationException, InterruptedException, ExecutionException {
        Sample sample = new Sample();
        crew.callOn(LAUNCHER, () -> {
            sample.start();
            return null;
        });
        do {
            // The actor needs a moment to get into its loop.
            Thread.sleep(1);
        } while (!sample.hasStarted);
        sample.call(test.signal);
        isStale = !ends(sample);
        return isStale ? "STALE" : sample.hasThrown ? "ERROR" : "TERMINATED";
    }

    private static boolean ends(Thread actor) throws InterruptedException {
        long start = System.nanoTime();
        long cpuAtStart = cpuTime(actor);
        while (actor.isAlive() && cpuTime(actor) - cpuAtStart < MOST_CPU && System.nanoTime() - start < MOST_WAIT) {
            actor.join(100);
        }
        return !actor.isAlive();
    }

    @SuppressWarnings("deprecation") // Its successor is newer than Java 8.
    private static long cpuTime(Thread thread) {
        return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
    }
}
