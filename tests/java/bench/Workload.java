package bench;

import stressctl.bench.Benchmark;
import stressctl.bench.Setup;

/** A small piece of work. Every run does the same, and returns the same checksum on every VM. */
public abstract class Workload {
    private long checksum;

    protected Workload() {}

    public abstract long run() throws Throwable;

    /** scripts/bench-vm reads the line, to compare VMs. */
    @Setup
    public final void takeChecksum() throws Throwable {
        checksum = run();
        System.out.println("checksum " + checksum);
    }

    @Benchmark
    public final void checkedRun() throws Throwable {
        long result = run();
        if (result != checksum) {
            throw new AssertionError("the checksum was " + checksum + ", and is now " + result);
        }
    }
}
