package bench.workloads;

import bench.Workload;
import java.util.Arrays;
import java.util.Random;

/** A sieve, a prefix sum, an edit distance and the library's bulk operations. */
public final class ArrayLoops extends Workload {
    private final int[] numbers = new Random(1).ints(20_000, 0, 1000).toArray();

    private static int primesBelow(int limit) {
        boolean[] composite = new boolean[limit];
        int primes = 0;
        for (int n = 2; n < limit; n++) {
            if (!composite[n]) {
                primes++;
                for (int multiple = 2 * n; multiple < limit; multiple += n) {
                    composite[multiple] = true;
                }
            }
        }
        return primes;
    }

    private int editDistance(int length) {
        int[] row = new int[length + 1];
        Arrays.setAll(row, column -> column);
        for (int i = 1; i <= length; i++) {
            int diagonal = row[0]++;
            for (int j = 1; j <= length; j++) {
                int replaced = diagonal + ((numbers[i] & 3) == (numbers[length + j] & 3) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[length];
    }

    @Override
    public long run() {
        int[] sums = numbers.clone();
        for (int i = 1; i < sums.length; i++) {
            sums[i] += sums[i - 1];
        }
        System.arraycopy(numbers, 0, sums, 0, sums.length / 2);
        return primesBelow(30_000) + editDistance(150) + Arrays.mismatch(numbers, sums) + (long) Arrays.hashCode(sums);
    }
}
