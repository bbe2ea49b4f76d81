package memory;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.BB_Result;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.ZC_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Accesses that must not be split, and must not touch their neighbours (JLS 17.6 and 17.7). */
public final class Atomicity {
    private Atomicity() {}

    @JCStressTest
    @Outcome(id = {"0", "-1"}, expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "half of the long was seen")
    @State
    public static class WideVolatile {
        volatile long value;

        @Actor
        public void read(J_Result seen) {
            seen.r1 = value;
        }

        @Actor
        public void write() {
            value = -1;
        }
    }

    @JCStressTest
    @Outcome(id = "1, 2", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "a store wrote back its neighbour")
    @State
    public static class NeighbouringElements {
        final byte[] bytes = new byte[2];

        @Actor
        public void first() {
            bytes[0] = 1;
        }

        @Actor
        public void second() {
            bytes[1] = 2;
        }

        @Arbiter
        public void judge(BB_Result seen) {
            seen.r1 = bytes[0];
            seen.r2 = bytes[1];
        }
    }

    @JCStressTest
    @Outcome(id = "true, x", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "a store wrote back its neighbour")
    @State
    public static class NeighbouringFields {
        boolean flag;
        char letter;

        @Actor
        public void first() {
            flag = true;
        }

        @Actor
        public void second() {
            letter = 'x';
        }

        @Arbiter
        public void judge(ZC_Result seen) {
            seen.r1 = flag;
            seen.r2 = letter;
        }
    }

    @JCStressTest
    @Outcome(id = {"0, 1", "10, 0"}, expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "an addition was lost")
    @State
    public static class FetchAndAdd {
        final AtomicLong sum = new AtomicLong();

        @Actor
        public void first(JJ_Result seen) {
            seen.r1 = sum.getAndAdd(1);
        }

        @Actor
        public void second(JJ_Result seen) {
            seen.r2 = sum.getAndAdd(10);
        }
    }

    @JCStressTest
    @Outcome(id = {"true, false", "false, true"}, expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "there must be one winner")
    @State
    public static class CompareAndSet {
        final AtomicInteger owner = new AtomicInteger();

        @Actor
        public void first(ZZ_Result seen) {
            seen.r1 = owner.compareAndSet(0, 1);
        }

        @Actor
        public void second(ZZ_Result seen) {
            seen.r2 = owner.compareAndSet(0, 2);
        }
    }
}
