import java.util.Arrays;
import java.util.Objects;

/** Loops whose bounds checks look removable. Once hot they get arguments that overflow, and must fail at the right turn. */
public class RangeChecks {
    static final int MAX = Integer.MAX_VALUE;
    static final int MIN = Integer.MIN_VALUE;
    static final int[] CORNERS = {0, 1, -1, 5, 15, 16, 17, 1 << 30, MAX - 3, MAX, MIN, MIN + 3};

    interface Loop {
        void run(int[] array, int p, int q);
    }

    static void upward(int[] array, int from, int to) {
        for (int i = from; i < to; i++) {
            array[i]++;
        }
    }

    static void inclusive(int[] array, int from, int to) {
        for (int i = from; i <= to; i++) {
            array[i - from] += i;
        }
    }

    static void downward(int[] array, int to, int from) {
        for (int i = from; i >= to; i -= 2) {
            array[i]++;
        }
    }

    static void offset(int[] array, int offset, int count) {
        for (int i = 0; i < count && i < array.length; i++) {
            array[i]++;
            array[i + offset]--;
        }
    }

    static void strided(int[] array, int from, int stride) {
        for (int i = from; i < array.length; i += stride | 1) {
            array[i]++;
        }
    }

    static void hugeStride(int[] array, int from, int to) {
        for (int i = from + to; i < array.length; i += MAX - 5) {
            array[i]++;
        }
    }

    static void scaled(int[] array, int from, int to) {
        for (int i = from; i < to; i++) {
            array[i * 2 + 1]++;
        }
    }

    static void guardOverflows(int[] array, int index, int other) {
        if (index >= 0 && index + 4 < array.length) {
            array[index + 4]++;
        }
        if (other - 1 < array.length && other != 0) {
            array[other - 1]++;
        }
    }

    static void reduced(int[] array, int p, int q) {
        array[p & 15]++;
        array[p >>> 28]++;
        array[Math.abs(q) % 15]++;
        array[p % array.length]++;
        array[q & array.length]++;
    }

    static void neighbours(int[] array, int index, int other) {
        array[index] = 1;
        array[index + 2] = 2;
        array[index + 1] = 3;
        array[Objects.checkIndex(other, 17)] = 4;
    }

    static void shrinking(int[] array, int switchAt, int count) {
        int[] current = array;
        for (int i = 0; i < array.length && i != count; i++) {
            current[i]++;
            if (i == switchAt - 2) {
                current = new int[6];
            }
        }
    }

    static void longIndex(int[] array, int from, int to) {
        for (long i = from; i < to * 2L; i++) {
            array[(int) i]++;
        }
    }

    static void run(String title, Loop loop) {
        int[] array = new int[16];
        for (int i = 0; i < 6000; i++) {
            loop.run(array, 0, 1 + i % 3 * 2);
        }
        int failures = 0;
        int sum = 0;
        for (int round = 0; round < 2 * CORNERS.length * CORNERS.length; round++) {
            try {
                int[] target = round < CORNERS.length * CORNERS.length ? array : round % 5 == 0 ? null : new int[0];
                loop.run(target, CORNERS[round % CORNERS.length], CORNERS[round / CORNERS.length % CORNERS.length]);
            } catch (IndexOutOfBoundsException e) {
                failures++;
            } catch (NullPointerException e) {
                failures += 1000;
            }
            sum = sum * 31 + Arrays.hashCode(array);
        }
        System.out.println(title + " " + failures + " " + sum);
    }

    public static void main(String[] args) {
        run("upward", RangeChecks::upward);
        run("inclusive", RangeChecks::inclusive);
        run("downward", RangeChecks::downward);
        run("offset", RangeChecks::offset);
        run("strided", RangeChecks::strided);
        run("huge stride", RangeChecks::hugeStride);
        run("scaled", RangeChecks::scaled);
        run("guard overflows", RangeChecks::guardOverflows);
        run("reduced", RangeChecks::reduced);
        run("neighbours", RangeChecks::neighbours);
        run("shrinking", RangeChecks::shrinking);
        run("long index", RangeChecks::longIndex);
    }
}
