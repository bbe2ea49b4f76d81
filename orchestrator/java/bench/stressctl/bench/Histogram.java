package stressctl.bench;

import java.util.StringJoiner;

/** Times in nanoseconds, in buckets that are less than 1% wide. Adding one allocates nothing. */
final class Histogram {
    private static final int PRECISION_BITS = 7;
    private static final int BUCKETS = Long.SIZE << PRECISION_BITS;

    private final long[] counts = new long[BUCKETS];
    /** So that a bucket stands for the mean of its times, and the mean of all is exact. */
    private final double[] sums = new double[BUCKETS];

    void add(long nanos) {
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(nanos) - (PRECISION_BITS + 1));
        int bucket = (shift << PRECISION_BITS) + (int) (nanos >> shift);
        counts[bucket]++;
        sums[bucket] += nanos;
    }

    void addAll(Histogram other) {
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            counts[bucket] += other.counts[bucket];
            sums[bucket] += other.sums[bucket];
        }
    }

    /** For when the rate of sampling is halved. Odd counts round up and down in turn, so the tail keeps its share. */
    void halve() {
        long carry = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            if (counts[bucket] > 0) {
                long kept = (counts[bucket] + carry) / 2;
                carry = (counts[bucket] + carry) % 2;
                sums[bucket] = sums[bucket] / counts[bucket] * kept;
                counts[bucket] = kept;
            }
        }
    }

    double mean() {
        double sum = 0;
        long count = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            sum += sums[bucket];
            count += counts[bucket];
        }
        return sum / count;
    }

    /** {@code [[time, count], ...]}, with the times divided by {@code divisor}. */
    String toJson(double divisor) {
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            if (counts[bucket] > 0) {
                json.add("[" + sums[bucket] / counts[bucket] / divisor + "," + counts[bucket] + "]");
            }
        }
        return json.toString();
    }
}
