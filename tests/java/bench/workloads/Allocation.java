package bench.workloads;

import bench.Workload;
import java.util.Arrays;

/** Small objects and arrays that escape and die young. */
public final class Allocation extends Workload {
    private record Entry(int key, long[] values) {}

    @Override
    public long run() {
        Entry[] recent = new Entry[64];
        Arrays.fill(recent, new Entry(0, new long[1]));
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            Entry replaced = recent[i & 63];
            sum += replaced.key + replaced.values.length;
            recent[i & 63] = new Entry(i, new long[i & 3]);
        }
        return sum;
    }
}
