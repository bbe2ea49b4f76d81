package memory;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.II_Result;

/** The orders that the modes and fences of {@link VarHandle} promise. */
public final class AccessModes {
    private static final VarHandle CELL = MethodHandles.arrayElementVarHandle(int[].class);

    private AccessModes() {}

    @JCStressTest
    @Outcome(id = {"0, 0, 0", "0, 0, 7", "0, 1, 7", "7, 0, 0", "7, 0, 7", "7, 1, 7"}, expect = ACCEPTABLE)
    @Outcome(id = "., 1, 0", expect = FORBIDDEN, desc = "the load before the acquire was used again after it")
    @State
    public static class ReleaseAndAcquire {
        final int[] cells = new int[2];
        int message;

        @Actor
        public void receive(III_Result seen) {
            seen.r1 = message;
            seen.r2 = (int) CELL.getAcquire(cells, 0);
            seen.r3 = message;
        }

        @Actor
        public void send() {
            message = 7;
            CELL.setRelease(cells, 0, 1);
        }
    }

    @JCStressTest
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    @Outcome(id = "0, 0", expect = FORBIDDEN, desc = "a load passed the fence")
    @State
    public static class FullFences {
        final int[] cells = new int[2];

        @Actor
        public void first(II_Result seen) {
            CELL.setOpaque(cells, 0, 1);
            VarHandle.fullFence();
            seen.r1 = (int) CELL.getOpaque(cells, 1);
        }

        @Actor
        public void second(II_Result seen) {
            CELL.setOpaque(cells, 1, 1);
            VarHandle.fullFence();
            seen.r2 = (int) CELL.getOpaque(cells, 0);
        }
    }

    @JCStressTest
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    @Outcome(id = "0, 0", expect = FORBIDDEN, desc = "a load passed the store before it")
    @State
    public static class VolatileElements {
        final int[] cells = new int[2];

        @Actor
        public void first(II_Result seen) {
            CELL.setVolatile(cells, 0, 1);
            seen.r1 = (int) CELL.getVolatile(cells, 1);
        }

        @Actor
        public void second(II_Result seen) {
            CELL.setVolatile(cells, 1, 1);
            seen.r2 = (int) CELL.getVolatile(cells, 0);
        }
    }

    @JCStressTest
    @Outcome(id = {"0, 0, 0", "0, 0, 1", "0, 1, 1", "1, 1, 1"}, expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "a later read saw an earlier value")
    @State
    public static class OpaqueCoherence {
        final int[] cells = new int[2];
        final int[] alias = cells;

        @Actor
        public void read(III_Result seen) {
            seen.r1 = (int) CELL.getOpaque(cells, 0);
            seen.r2 = (int) CELL.getOpaque(alias, 0);
            seen.r3 = (int) CELL.getOpaque(cells, 0);
        }

        @Actor
        public void write() {
            CELL.setOpaque(cells, 0, 1);
        }
    }
}
