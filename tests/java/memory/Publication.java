package memory;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.IJ_Result;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.L_Result;

/** What a thread may see of an object that reaches it through a race (JLS 17.4.4 and 17.5). */
public final class Publication {
    private Publication() {}

    static final class Frozen {
        final int first;
        final int second;
        final int[] rest;

        Frozen(int seed) {
            first = seed;
            second = 2 * seed;
            rest = new int[] {4 * seed, 8 * seed};
        }
    }

    @JCStressTest
    @Outcome(id = {"-1", "15"}, expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "the reference was stored before a final field")
    @State
    public static class FinalFields {
        int seed = 1;
        Frozen shared;

        @Actor
        public void read(I_Result seen) {
            Frozen found = shared;
            seen.r1 = found == null ? -1 : found.first + found.second + found.rest[0] + found.rest[1];
        }

        @Actor
        public void write() {
            shared = new Frozen(seed);
        }
    }

    @JCStressTest
    @Outcome(id = {"-1, -1", "9, 0"}, expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "the reference was stored before the length or the zeros")
    @State
    public static class FreshArray {
        int length = 9;
        long[] shared;

        @Actor
        public void read(IJ_Result seen) {
            long[] found = shared;
            seen.r1 = found == null ? -1 : found.length;
            seen.r2 = found == null ? -1 : found[0] | found[found.length - 1];
        }

        @Actor
        public void write() {
            shared = new long[length];
        }
    }

    @JCStressTest
    @Outcome(id = {"null", "StringBuilder"}, expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "the reference was stored before the header")
    @State
    public static class FreshClass {
        Object shared;

        @Actor
        public void read(L_Result seen) {
            Object found = shared;
            seen.r1 = found == null ? null : found.getClass().getSimpleName();
        }

        @Actor
        public void write() {
            shared = new StringBuilder(0);
        }
    }
}
