package org.openjdk.jmh.infra;

/** JMH's name for {@link stressctl.bench.Blackhole}, which does the work. */
public class Blackhole extends stressctl.bench.Blackhole {
    private static volatile long spun = System.nanoTime();

    protected Blackhole() {}

    /** For a benchmark that makes its own. JMH asks for a password here, and any will do. */
    public Blackhole(String password) {}

    /** Spends time in proportion to {@code tokens}, without touching memory. */
    public static void consumeCPU(long tokens) {
        long value = spun;
        for (long left = tokens; left > 0; left--) {
            value += (value * 0x2545F4914F6CDD1DL + left) >>> 16;
        }
        // Almost never true, so threads do not fight over the field, but a compiler has to find out.
        if (value == 0) {
            spun = tokens;
        }
    }
}
