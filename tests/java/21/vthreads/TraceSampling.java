package vthreads;

import checks.Check;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import stressctl.Stresser;

/** A stack trace of a thread that keeps mounting and unmounting is whole, and has none of a carrier's frames. */
public final class TraceSampling {
    private static final int DEPTH = 7;

    private TraceSampling() {}

    private static void sample(Thread thread) {
        List<StackTraceElement> trace = Arrays.asList(thread.getStackTrace());
        Check.equal(DEPTH + 1, trace.stream().filter(frame -> frame.getMethodName().equals("through")).count(), trace);
        Check.alike("java.lang.VirtualThread", trace.getLast().getClassName(), trace);
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(800);
        CountDownLatch descended = new CountDownLatch(3);
        CountDownLatch released = new CountDownLatch(1);
        Crowd crowd = Crowd.virtual(3, index -> Descent.through(DEPTH, index, () -> {
            descended.countDown();
            while (released.getCount() > 0) {
                Thread.yield();
                LockSupport.parkNanos(index * 20_000L);
            }
        }));
        descended.await();
        stresser.repeat(random -> sample(crowd.threads().get(random.nextInt(3))));
        released.countDown();
        crowd.join();
    }
}
