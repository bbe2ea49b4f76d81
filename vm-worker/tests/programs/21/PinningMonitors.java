// until: 21
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** On this release a monitor that one of its frames holds pins a continuation, and no other monitor does. */
public class PinningMonitors {
    static final ContinuationScope SCOPE = new ContinuationScope("pinning");
    static final Object OUTSIDE = new Object();
    static final Object INSIDE = new Object();
    static int pinned;

    static void pause() {
        Continuation.yield(SCOPE);
    }

    static synchronized void inMethod() {
        pause();
    }

    static void aroundBlock() {
        pause();
        synchronized (INSIDE) {
            pause();
        }
        pause();
    }

    static void body() {
        for (int i = 0; i < 5_000; i++) {
            inMethod();
            aroundBlock();
        }
    }

    public static void main(String[] args) {
        Continuation continuation = new Continuation(SCOPE, PinningMonitors::body) {
            @Override
            protected void onPinned(Pinned reason) {
                pinned += reason == Pinned.MONITOR ? 1 : 1_000_000;
            }
        };
        int runs = 0;
        for (; !continuation.isDone(); runs++) {
            synchronized (OUTSIDE) {
                continuation.run();
            }
        }
        System.out.println(runs + " runs, pinned " + pinned);
    }
}
