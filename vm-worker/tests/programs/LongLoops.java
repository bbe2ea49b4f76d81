import java.util.Arrays;

/** Counted loops of every form that are first short and then longer than a strip, some at the ends of the int range. */
public class LongLoops {
    static final int LONG = 140_003;
    static final int[] NUMBERS = new int[LONG];
    static final byte[] BYTES = new byte[LONG];
    static int stores;

    static final class Total {
        long value;
    }

    static long upward(int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) sum = sum * 3 + i;
        return sum;
    }

    static long inclusive(int from, int to) {
        long sum = 0;
        int i = from;
        for (; i <= to; i += 3) sum = sum * 3 + i;
        return sum ^ i;
    }

    static long downward(int from, int to) {
        long sum = 0;
        for (int i = from; i > to; i -= 2) sum += i % 3 == 0 ? sum >> 7 : i;
        return sum;
    }

    static long testsNext(int from, int to) {
        long sum = 0;
        for (int i = from; ++i < to; ) sum = sum * 5 + i;
        return sum;
    }

    /** An iteration has an effect before its test, so it must not begin twice. */
    static long storesFirst(int to) {
        int i = 0;
        do stores++; while (++i < to);
        return stores;
    }

    static long leavesEarly(int to, int wanted) {
        for (int i = 0; i < to; i++) {
            if (NUMBERS[i] == wanted) return i;
        }
        return -1;
    }

    static long vectors(int to) {
        for (int i = 0; i < to; i++) NUMBERS[i] = i * 7;
        for (int i = to - 1; i >= 0; i--) BYTES[i] += (byte) i;
        int sum = 0;
        for (int i = 1; i < to; i++) sum += NUMBERS[i];
        return sum + (to == 0 ? 0 : BYTES[to - 1] + BYTES[to / 2]);
    }

    /** The object is removed, and its lock with it, so a strip's poll has to describe both. */
    static long removed(int to) {
        Total total = new Total();
        synchronized (total) {
            for (int i = 0; i < to; i++) total.value += i;
        }
        return total.value;
    }

    /** The counter passes its limit by wrapping around. */
    static long wraps(int from, int to) {
        int count = 0;
        for (int i = from; i < to; i += 1 << 15) {
            if (++count == LONG) break;
        }
        return count;
    }

    static long[] all(int length) {
        int top = Integer.MAX_VALUE, bottom = Integer.MIN_VALUE;
        return new long[] {
            upward(-5, length) + upward(top - length, top) + upward(length, 0),
            inclusive(0, 2 * length) + inclusive(top - 3 - length, top - 3),
            downward(length, -length) + downward(bottom + 2 + length, bottom + 2),
            testsNext(bottom, bottom + length) + testsNext(top - 1 - length, top),
            storesFirst(length),
            vectors(length),
            leavesEarly(length, 7 * (length - 2)) + leavesEarly(length, 1),
            removed(length),
            wraps(0, length == LONG ? top : length << 10),
        };
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 3000; i++) sum += Arrays.hashCode(all(i % 40));
        System.out.println(sum);
        for (int length : new int[] {LONG - 1, 1 << 16, (1 << 15) + 1, LONG, 0, 1, (1 << 14) - 1, LONG}) {
            System.out.println(Arrays.toString(all(length)));
        }
    }
}
