import java.util.Objects;

/** Loops with long counters or long offsets. Once hot they get arguments that overflow, and must fail where written. */
public class LongRangeChecks {
    static final long MAX = Long.MAX_VALUE;
    static final long MIN = Long.MIN_VALUE;
    static final long[] CORNERS = {0, 1, -1, 6, 64, (1L << 31) - 2, 1L << 32, 1L << 61, 1L << 62, MAX - 3, MAX, MIN};
    static final long SIZE = 256;
    static final int[] ARRAY = new int[64];
    static long trace;

    interface Loop {
        void run(long p, long q);
    }

    static void access(long offset, long size) {
        trace = trace * 31 + Objects.checkIndex(offset, size);
    }

    static void requireAligned(long address, int alignment) {
        if ((address & (alignment - 1)) != 0) {
            throw new IllegalArgumentException();
        }
    }

    static void scaled(long from, long to) {
        for (long i = from; i < to; i++) {
            access(i * 4, SIZE);
        }
    }

    static void shifted(long base, long size) {
        for (long i = 0; i <= 9; i++) {
            access(base + (i << 3), size + 80);
        }
    }

    static void downward(long to, long from) {
        for (long i = from; i >= to; i -= 3) {
            access(200 - 2 * i, SIZE);
        }
    }

    static void intProduct(long from, long to) {
        for (int i = (int) from; i < (int) to; i++) {
            access(i * 4 + 8, SIZE);
        }
    }

    static void intCounterAndLongLimit(long from, long to) {
        for (int i = (int) from; i < to; i++) {
            access(i, SIZE);
        }
    }

    static void narrowedIndex(long base, long count) {
        for (long i = 0; i < count; i++) {
            trace += ++ARRAY[(int) (base + i)];
        }
    }

    static void aligned(long address, long count) {
        for (long i = 0; i < count; i++) {
            access(i, SIZE);
            requireAligned(address + 4 * i, 4);
        }
    }

    /** Only the first iteration is aligned, and the warm-up makes no other. */
    static void misalignedStep(long address, long count) {
        for (long i = 0; i < count - 19; i++) {
            requireAligned(address + 2 * i, 4);
            trace++;
        }
    }

    static void nearTheEnd(long from, long count) {
        for (long i = from, end = from + (count & 31); i < end; i++) {
            trace += i;
        }
    }

    static void run(String title, Loop loop) {
        for (int i = 0; i < 6000; i++) {
            loop.run(0, 20);
        }
        int failures = 0;
        // The first arguments that fail end a speculation, so they are ones that only overflow would let pass.
        for (int round = 0; round < CORNERS.length * CORNERS.length; round++) {
            long p = CORNERS[(round + 8) % CORNERS.length];
            long q = round == 0 ? p + 20 : CORNERS[round / CORNERS.length];
            try {
                loop.run(p, q);
            } catch (IndexOutOfBoundsException e) {
                failures++;
            } catch (IllegalArgumentException e) {
                failures += 1000;
            }
        }
        System.out.println(title + " " + failures + " " + trace);
    }

    public static void main(String[] args) {
        run("scaled", LongRangeChecks::scaled);
        run("shifted", LongRangeChecks::shifted);
        run("downward", LongRangeChecks::downward);
        run("int product", LongRangeChecks::intProduct);
        run("int counter and long limit", LongRangeChecks::intCounterAndLongLimit);
        run("narrowed index", LongRangeChecks::narrowedIndex);
        run("aligned", LongRangeChecks::aligned);
        run("misaligned step", LongRangeChecks::misalignedStep);
        run("near the end", LongRangeChecks::nearTheEnd);
    }
}
