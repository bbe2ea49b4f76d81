package vthreads;

import checks.Check;
import java.util.Set;
import java.util.concurrent.FutureTask;

/** Without continuations a virtual thread has an OS thread, and is still not listed among the platform threads. */
public final class BoundThreads {
    private BoundThreads() {}

    public static void main(String[] args) throws Exception {
        FutureTask<Set<Thread>> listing = new FutureTask<>(() -> Thread.getAllStackTraces().keySet());
        Thread bound = Thread.startVirtualThread(listing);
        Check.alike("BoundVirtualThread", bound.getClass().getSimpleName(), "the thread's class");
        Check.that(listing.get().contains(Thread.currentThread()), "the main thread is listed");
        Check.that(!listing.get().contains(bound), "the virtual thread is not listed");
    }
}
