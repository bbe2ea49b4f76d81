package bench;

import jdk.jfr.Event;
import stressctl.bench.Benchmark;

/** A short computation, alone and inside one of the flight recorder's events. */
public class Events {
    static final class Step extends Event {
        long state;
    }

    private long state = 1;

    @Benchmark
    public long plain() {
        for (int i = 0; i < 8; i++) {
            state = (state ^ state >>> 29) * 0x9e3779b97f4a7c15L;
        }
        return state;
    }

    @Benchmark
    public long timed() {
        Step step = new Step();
        step.begin();
        step.state = plain();
        step.commit();
        return state;
    }
}
