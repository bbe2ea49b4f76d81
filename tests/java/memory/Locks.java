package memory;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.concurrent.locks.ReentrantLock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** A lock excludes, and its release publishes to the next holder (JLS 17.1 and 17.4.5). */
public final class Locks {
    private Locks() {}

    @JCStressTest
    @Outcome(id = {"1, 2", "2, 1"}, expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "both were inside")
    @State
    public static class Monitor {
        int entries;

        @Actor
        public void first(II_Result seen) {
            synchronized (this) {
                seen.r1 = ++entries;
            }
        }

        @Actor
        public void second(II_Result seen) {
            synchronized (this) {
                seen.r2 = ++entries;
            }
        }
    }

    @JCStressTest
    @Outcome(id = {"0, 0", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    @Outcome(id = "0, 1", expect = FORBIDDEN, desc = "stores changed places as their sections were merged")
    @State
    public static class AdjacentSections {
        int earlier;
        int later;

        @Actor
        public void read(II_Result seen) {
            synchronized (this) {
                seen.r1 = earlier;
                seen.r2 = later;
            }
        }

        @Actor
        public void write() {
            synchronized (this) {
                earlier = 1;
            }
            synchronized (this) {
                later = 1;
            }
        }
    }

    @JCStressTest
    @Outcome(id = "true", expect = ACCEPTABLE)
    @Outcome(id = "false", expect = FORBIDDEN, desc = "the hash was lost in the header of a locked object")
    @State
    public static class HashedWhileLocked {
        int hashInside;
        int hashOutside;

        @Actor
        public void inside() {
            synchronized (this) {
                hashInside = hashCode();
            }
        }

        @Actor
        public void outside() {
            hashOutside = hashCode();
        }

        @Arbiter
        public void judge(Z_Result seen) {
            seen.r1 = hashInside == hashOutside && hashInside == hashCode();
        }
    }

    @JCStressTest
    @Outcome(id = {"1, 2", "2, 1"}, expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "both were inside")
    @State
    public static class LibraryLock {
        final ReentrantLock lock = new ReentrantLock();
        int entries;

        @Actor
        public void first(II_Result seen) {
            lock.lock();
            seen.r1 = ++entries;
            lock.unlock();
        }

        @Actor
        public void second(II_Result seen) {
            lock.lock();
            seen.r2 = ++entries;
            lock.unlock();
        }
    }
}
