package gc;

import checks.Check;
import stressctl.Stresser;

/** Arrays of megabytes come and go among small survivors, many heaps' worth in all, without the heap running out. */
public final class LargeObjects {
    private static final int STRIDE = 1021;

    private LargeObjects() {}

    public static void main(String[] args) throws Throwable {
        Object[][] live = new Object[3][0];
        new Stresser(800).repeat(random -> {
            for (int turn = 0; turn < 60; turn++) {
                int slot = random.nextInt(live.length);
                for (int i = 0; i < live[slot].length; i += STRIDE) {
                    Check.equal(i, ((int[]) live[slot][i])[0], "a small object that only a large one holds");
                }
                live[slot] = new Object[100_000 + random.nextInt(400_000)];
                for (int i = 0; i < live[slot].length; i += STRIDE) {
                    Check.same(null, live[slot][i], "an element of a new array");
                    live[slot][i] = new int[] {i};
                }
                byte[] block = new byte[1 + random.nextInt(4 << 20)];
                for (int i = 0; i < block.length; i += STRIDE) {
                    Check.equal(0, block[i]++, "a byte of a new array");
                }
            }
        });
    }
}
