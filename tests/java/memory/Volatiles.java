package memory;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.II_Result;

/** All volatile accesses fall into one order, and a volatile write publishes what came before it (JLS 17.4.4). */
public final class Volatiles {
    private Volatiles() {}

    @JCStressTest
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    @Outcome(id = "0, 0", expect = FORBIDDEN, desc = "a load passed the store before it")
    @State
    public static class StoreBuffering {
        volatile int left;
        volatile int right;

        @Actor
        public void first(II_Result seen) {
            left = 1;
            seen.r1 = right;
        }

        @Actor
        public void second(II_Result seen) {
            right = 1;
            seen.r2 = left;
        }
    }

    @JCStressTest
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    @Outcome(id = "0, 0", expect = ACCEPTABLE_INTERESTING, desc = "plain fields allow it")
    @State
    public static class PlainStoreBuffering {
        int left;
        int right;

        @Actor
        public void first(II_Result seen) {
            left = 1;
            seen.r1 = right;
        }

        @Actor
        public void second(II_Result seen) {
            right = 1;
            seen.r2 = left;
        }
    }

    @JCStressTest
    @Outcome(id = {"0, 0", "0, 1", "1, 0"}, expect = ACCEPTABLE)
    @Outcome(id = "1, 1", expect = FORBIDDEN, desc = "a store passed the load before it")
    @State
    public static class LoadBuffering {
        volatile int left;
        volatile int right;

        @Actor
        public void first(II_Result seen) {
            seen.r1 = right;
            left = 1;
        }

        @Actor
        public void second(II_Result seen) {
            seen.r2 = left;
            right = 1;
        }
    }

    @JCStressTest
    @Outcome(id = {"0, 0, 0", "0, 0, 7", "0, 1, 7", "7, 0, 0", "7, 0, 7", "7, 1, 7"}, expect = ACCEPTABLE)
    @Outcome(id = "., 1, 0", expect = FORBIDDEN, desc = "the load before the flag was used again after it")
    @State
    public static class MessagePassing {
        int message;
        volatile int isSent;

        @Actor
        public void receive(III_Result seen) {
            seen.r1 = message;
            seen.r2 = isSent;
            seen.r3 = message;
        }

        @Actor
        public void send() {
            message = 7;
            isSent = 1;
        }
    }

    @JCStressTest
    @Outcome(id = {"0, [012]", "1, [12]"}, expect = ACCEPTABLE)
    @Outcome(id = "1, 0", expect = FORBIDDEN, desc = "the first store was dropped because a second follows the flag")
    @State
    public static class OverwrittenMessage {
        int message;
        volatile int isSent;

        @Actor
        public void receive(II_Result seen) {
            seen.r1 = isSent;
            seen.r2 = message;
        }

        @Actor
        public void send() {
            message = 1;
            isSent = 1;
            message = 2;
        }
    }

    @JCStressTest
    @Outcome(id = {"0, 0", "0, 1", "1, 1"}, expect = ACCEPTABLE)
    @Outcome(id = "1, 0", expect = FORBIDDEN, desc = "a later read saw an earlier value")
    @State
    public static class Coherence {
        volatile int value;

        @Actor
        public void read(II_Result seen) {
            seen.r1 = value;
            seen.r2 = value;
        }

        @Actor
        public void write() {
            value = 1;
        }
    }
}
