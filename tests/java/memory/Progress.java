package memory;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.concurrent.locks.LockSupport;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Mode;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.Signal;
import org.openjdk.jcstress.annotations.State;

/** A loop that waits for another thread must see what that thread does. */
public final class Progress {
    private Progress() {}

    @JCStressTest(Mode.Termination)
    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    @Outcome(id = "STALE", expect = FORBIDDEN, desc = "the actor never saw the signal")
    @State
    public static class VolatileFlag {
        volatile boolean isStopped;
        int turns;

        @Actor
        public void spin() {
            while (!isStopped) {
                turns++;
            }
        }

        @Signal
        public void stop() {
            isStopped = true;
        }
    }

    @JCStressTest(Mode.Termination)
    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    @Outcome(id = "STALE", expect = FORBIDDEN, desc = "the actor never saw the signal")
    @State
    public static class Interrupt {
        int turns;

        @Actor
        public void spin() {
            while (!Thread.currentThread().isInterrupted()) {
                turns++;
            }
        }

        @Signal
        public void stop(Thread actor) {
            actor.interrupt();
        }
    }

    @JCStressTest(Mode.Termination)
    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    @Outcome(id = "STALE", expect = FORBIDDEN, desc = "the actor never saw the signal")
    @State
    public static class Unpark {
        volatile boolean isStopped;

        @Actor
        public void park() {
            while (!isStopped) {
                LockSupport.park();
            }
        }

        @Signal
        public void stop(Thread actor) {
            isStopped = true;
            LockSupport.unpark(actor);
        }
    }
}
