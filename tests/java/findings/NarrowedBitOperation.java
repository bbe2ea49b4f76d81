package findings;

import checks.Check;

/** An operation on all 32 bits of a value is made before its result is narrowed, in a vectorized loop too. */
public final class NarrowedBitOperation {
    private static final int LENGTH = 1000;

    private NarrowedBitOperation() {}

    /** A byte's bits end up in the top eight, so the low eight are always zero. */
    private static void reverse(byte[] from, byte[] to) {
        for (int i = 0; i < LENGTH; i++) {
            to[i] = (byte) Integer.reverse(from[i] & 255);
        }
    }

    public static void main(String[] args) {
        byte[] from = new byte[LENGTH];
        byte[] to = new byte[LENGTH];
        from[LENGTH / 2] = 1;
        for (int call = 0; call < 5000; call++) {
            reverse(from, to);
            Check.equal(0, to[LENGTH / 2], "the low byte of a reversed byte");
        }
    }
}
