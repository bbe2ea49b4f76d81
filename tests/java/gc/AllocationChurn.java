package gc;

import checks.Check;
import java.util.Arrays;
import java.util.Random;
import stressctl.Stresser;

/**
 * Arrays of every size arrive zeroed, and keep their contents for as long as they live, while threads churn the heap.
 */
public final class AllocationChurn {
    private static final int WINDOW = 256;

    private AllocationChurn() {}

    private static int anyLength(Random random) {
        return random.nextInt(1 << random.nextInt(15));
    }

    private static long[] stamped(int length, long stamp) {
        long[] array = new long[length];
        for (int i = 0; i < length; i++) {
            Check.equal(0, array[i], "an element of a new array");
            array[i] = stamp + i;
        }
        return array;
    }

    private static void churn(Random random) {
        long[][] window = new long[WINDOW][0];
        long[] stamps = new long[WINDOW];
        for (int i = 0; i < 4 * WINDOW; i++) {
            int slot = random.nextInt(WINDOW);
            for (int j = 0; j < window[slot].length; j++) {
                Check.equal(stamps[slot] + j, window[slot][j], "an element of a surviving array");
            }
            stamps[slot] = random.nextLong();
            window[slot] = stamped(anyLength(random), stamps[slot]);

            byte[] odd = new byte[anyLength(random)];
            Check.equal(-1, Arrays.mismatch(odd, new byte[odd.length]), "where two new arrays differ");
            Arrays.fill(odd, (byte) -1);
        }
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1200);
        stresser.spawn("allocator", 3, AllocationChurn::churn);
        stresser.finish();
    }
}
