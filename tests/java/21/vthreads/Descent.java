package vthreads;

import checks.Check;

/** A call chain whose frames hold values of every kind, and check them when the call at its bottom has returned. */
final class Descent {
    private Descent() {}

    static void through(int depth, long seed, Check.Action bottom) throws Throwable {
        long next = seed * 6364136223846793005L + 1442695040888963407L;
        double fraction = (next >>> 11) * 0x1p-53;
        long[] box = {next};
        String text = depth % 4 == 0 ? Long.toHexString(next) : null;
        if (depth == 0) {
            bottom.run();
        } else {
            through(depth - 1, next, bottom);
        }
        Check.equal(seed * 6364136223846793005L + 1442695040888963407L, next, "a long in a frame");
        Check.equal(next >>> 11, (long) (fraction * 0x1p53), "a double in a frame");
        Check.equal(next, box[0], "an array in a frame");
        if (text != null) {
            Check.equal(next, Long.parseUnsignedLong(text, 16), "a string in a frame");
        }
    }
}
