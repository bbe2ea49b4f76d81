package bench.workloads;

import bench.Workload;

/** Integer arithmetic and branches, with no memory and no calls. */
public final class Loops extends Workload {
    private int limit = 3000;

    @Override
    public long run() {
        long sum = 0;
        for (int start = 1; start < limit; start++) {
            for (long n = start; n != 1; n = (n & 1) == 0 ? n >> 1 : 3 * n + 1) {
                sum += n ^ start;
            }
            for (int divisor = 2; divisor * divisor <= start; divisor++) {
                sum += start % divisor;
            }
        }
        return sum;
    }
}
