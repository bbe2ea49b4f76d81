package vthreads;

import checks.Await;
import checks.Check;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import stressctl.Stresser;

/** What a parked thread's frames hold lives as long as somebody could unpark the thread, and no longer. */
public final class Abandonment {
    private Abandonment() {}

    private static Thread parkWith(List<WeakReference<Object>> watched) {
        Thread thread = Thread.ofVirtual().start(() -> {
            Object held = new byte[1000];
            watched.add(new WeakReference<>(held));
            while (!Thread.interrupted()) {
                LockSupport.park();
            }
            Reference.reachabilityFence(held);
        });
        Await.state(thread, Thread.State.WAITING);
        return thread;
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(500).repeat(random -> {
            List<WeakReference<Object>> watched = new ArrayList<>();
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
                threads.add(parkWith(watched));
            }
            System.gc();
            Check.that(watched.stream().noneMatch(it -> it.refersTo(null)), "a reachable thread keeps its objects");
            threads.clear();
            Await.cleared("an unreachable thread keeps nothing", watched);
        });
    }
}
