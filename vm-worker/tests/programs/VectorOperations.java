import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** Each operation and conversion that a vector loop has, on corner values, between elements of any sizes. */
public final class VectorOperations {
    private static final int SIZE = 150;
    private static final Random RANDOM = new Random(7);
    private static final long[] WHOLE = {0, 1, -1, 127, -128, 32767, -32768, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final double[] REAL = {0.0, -0.0, 0.5, -2.5, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 0x1p31, -0x1p31, 0x1p31 - 1, 1e-320};

    private final boolean[] z = new boolean[SIZE];
    private final byte[] b = new byte[SIZE], b2 = new byte[SIZE];
    private final char[] c = new char[SIZE];
    private final short[] s = new short[SIZE], s2 = new short[SIZE];
    private final int[] n = new int[SIZE], n2 = new int[SIZE];
    private final long[] l = new long[SIZE], l2 = new long[SIZE];
    private final float[] f = new float[SIZE], f2 = new float[SIZE];
    private final double[] d = new double[SIZE], d2 = new double[SIZE];
    private final ByteBuffer heap = ByteBuffer.allocate(9 * SIZE).order(ByteOrder.nativeOrder());
    private final ByteBuffer direct = ByteBuffer.allocateDirect(9 * SIZE).order(ByteOrder.nativeOrder());

    private interface Loop {
        long run(VectorOperations on, int to, int k);
    }

    private VectorOperations() {}

    long byteSigns(int to, int k) { for (int i = 0; i < to; i++) b[i] = (byte) ((b[i] >> 3) + Math.abs(b2[i]) + Math.min(b[i], b2[i]) - Math.max(b[i], b2[i])); return 0; }
    long byteProducts(int to, int k) { for (int i = 0; i < to; i++) b[i] = (byte) (b[i] * b2[i] + (b2[i] >>> 2)); return 0; }
    long shortSigns(int to, int k) { for (int i = 0; i < to; i++) s[i] = (short) ((s[i] >> 15) + (c[i] >> 9) + (c[i] >>> 1) + Math.abs(s2[i]) ^ Math.min(s[i], s2[i]) * Math.max(s[i], s2[i])); return 0; }
    long charOrder(int to, int k) { for (int i = 0; i < to; i++) c[i] = (char) Math.max(c[i], s[i]); return 0; }
    long flags(int to, int k) { for (int i = 0; i < to; i++) z[i] ^= n[i] < n2[i]; return 0; }
    long widen(int to, int k) { for (int i = 0; i < to; i++) l[i] = b[i] + c[i] * (long) s[i] - n[i]; return 0; }
    long narrow(int to, int k) { for (int i = 0; i < to; i++) { b[i] = (byte) l[i]; s[i] = (short) (l[i] >> 40); n[i] = (int) (l[i] >>> 9); } return 0; }
    long narrowInts(int to, int k) { for (int i = 0; i < to; i++) { b[i] = (byte) (n[i] >> 4); c[i] = (char) n[i]; n2[i] = (byte) n[i] + (short) n[i] * (char) n[i]; } return 0; }
    long intBits(int to, int k) { for (int i = 0; i < to; i++) n[i] = Integer.bitCount(n[i]) + Integer.reverseBytes(n2[i]) ^ Integer.rotateLeft(n[i], 37) + Integer.rotateRight(n2[i], 0); return 0; }
    long longBits(int to, int k) { for (int i = 0; i < to; i++) l[i] = Long.bitCount(l[i]) + Long.reverseBytes(l2[i]) ^ Long.rotateRight(l[i], 13) + (l2[i] >> 63) + (l[i] >> 0); return 0; }
    long longShifts(int to, int k) { for (int i = 0; i < to; i++) l[i] = (l[i] >> n[i]) + (l2[i] >>> n[i]) - (l[i] << n2[i]); return 0; }
    long longOrder(int to, int k) { for (int i = 0; i < to; i++) l[i] = Math.min(l[i], l2[i]) * Math.max(Math.abs(l[i]), k) - -l2[i]; return 0; }
    long choices(int to, int k) { for (int i = 0; i < to; i++) { int x = n[i], y = n2[i]; n2[i] = (x & 1) == 0 ? x + k : y; } return 0; }
    long longChoices(int to, int k) { for (int i = 0; i < to; i++) { long x = l[i], y = l2[i]; l2[i] = x < 0 ? x : y; } return 0; }
    long mixedChoices(int to, int k) { for (int i = 0; i < to; i++) { long x = l[i], y = l2[i]; l[i] = n[i] < n2[i] ? x : y; } return 0; }
    long countFloats(int to, int k) { for (int i = 0; i < to; i++) k += (f[i] <= f2[i] ? 1 : 0) + (f[i] == f2[i] ? 1 : 0) + (f[i] > 0 ? 1 : 0); return k; }
    long floatOrder(int to, int k) { for (int i = 0; i < to; i++) { float x = f[i]; f[i] = Math.min(x, f2[i]); f2[i] = Math.max(x, f2[i]); } return 0; }
    long doubleOrder(int to, int k) { for (int i = 0; i < to; i++) { double x = d[i]; d[i] = Math.min(x, d2[i]); d2[i] = Math.max(x, d2[i]); } return 0; }
    long rounding(int to, int k) { for (int i = 0; i < to; i++) { d2[i] = Math.floor(d[i]) + 4 * Math.ceil(d[i]); d[i] = Math.copySign(Math.rint(d[i]), i - 70); } return 0; }
    long fused(int to, int k) { for (int i = 0; i < to; i++) { d[i] = Math.fma(d[i], d2[i], k); f[i] = Math.fma(f[i], 3, f2[i]); } return 0; }
    long floatsToInts(int to, int k) { for (int i = 0; i < to; i++) { n[i] = (int) f[i]; f2[i] = n2[i]; } return 0; }
    long doublesToInts(int to, int k) { for (int i = 0; i < to; i++) { n[i] = (int) d[i]; d2[i] = n2[i] + (double) f[i]; f2[i] = (float) d[i]; s[i] = (short) f[i]; } return 0; }
    long reinterpreted(int to, int k) { for (int i = 0; i < to; i++) f[i] = Float.intBitsToFloat(n[i] >>> 2); return 0; }
    long signs(int to, int k) { for (int i = 0; i < to; i++) { d2[i] = Math.signum(d[i]); f2[i] = Math.signum(f[i]); } return 0; }
    long rotations(int to, int k) { for (int i = 0; i < to; i++) { n[i] = Integer.rotateLeft(n[i], k); l[i] = Long.rotateRight(l[i], n2[i]); } return 0; }
    long shortShifts(int to, int k) { for (int i = 0; i < to; i++) s2[i] = (short) ((s[i] >> k) + (c[i] >>> k) ^ s2[i] + 1 << k); return Arrays.hashCode(s2); }
    long product(int to, int k) { long all = k; for (int i = 0; i < to; i++) all *= l[i] | 1; return all; }
    long common(int to, int k) { for (int i = 0; i < to; i++) k &= n[i] | n2[i] | 0x7ffffff0; return k; }
    long greatest(int to, int k) { long most = k; for (int i = 0; i < to; i++) most = Math.max(Math.max(most, l[i] >> 1), n[i]); return most; }
    long twice(int to, int k) { for (int i = 0; i < to; i++) k = k + n[i] + k; return k; }
    long countersOnly(int to, int k) { long sum = 0; for (long i = k; i < (long) k + to; i++) sum += i * i; return sum; }
    long longCounter(int to, int k) { for (long i = to - 1; i >= 0; i--) l[(int) i] += i; return 0; }
    long twoCounters(int to, int k) { int j = k & 15; for (int i = 0; i < to - 16; i++) n[j++] = n[i + 8] + 1; return j; }
    long fallingApart(int to, int k) { int by = k & 63; for (int i = to - 64; i >= 0; i--) n[i + by] += n[i + 32]; return 0; }
    long manyArrays(int to, int k) { for (int i = 0; i < to; i++) l[i] = b[i] + b2[i] + c[i] + s[i] + s2[i] + n[i] + n2[i] + l2[i] + l[i]; return 0; }
    long intoBuffer(int to, int k) { for (int i = 0; i < to; i++) heap.putLong(8 * i + (k & 7), l[i]); return 0; }
    long withinBuffer(int to, int k) { for (int i = 0; i < to; i++) direct.putInt(4 * i + (k & 63), direct.getInt(4 * i + 30) + n[i]); return 0; }
    long sizesInBuffer(int to, int k) { for (int i = 0; i < to; i++) heap.putShort(2 * i + (k & 3), (short) (heap.get(i) + i)); return 0; }

    private void refill() {
        for (int i = 0; i < SIZE; i++) {
            long first = whole(), second = whole();
            b[i] = (byte) first; c[i] = (char) second; s[i] = (short) first; n[i] = (int) first; l[i] = first;
            b2[i] = (byte) second; s2[i] = (short) second; n2[i] = (int) second; l2[i] = second;
            d[i] = real(); d2[i] = real(); f[i] = (float) d2[i]; f2[i] = (float) d[i];
        }
    }

    private static long whole() { return RANDOM.nextInt(3) == 0 ? WHOLE[RANDOM.nextInt(WHOLE.length)] : RANDOM.nextLong(); }
    private static double real() { return RANDOM.nextBoolean() ? REAL[RANDOM.nextInt(REAL.length)] : Math.scalb(RANDOM.nextDouble() - 0.5, RANDOM.nextInt(40)); }

    private int contents() {
        return Arrays.deepHashCode(new Object[] {z, b, c, s, n, n2, l, l2, f, f2, d, d2, heap, direct});
    }

    private void check(String name, Loop loop) {
        long hash = 0;
        for (int run = 0; run < 320; run++) {
            boolean isChecked = run % 100 == 0 || run >= 312;
            if (isChecked) refill();
            hash = hash * 31 + loop.run(this, SIZE - RANDOM.nextInt(40), RANDOM.nextInt());
            if (isChecked) hash = hash * 31 + contents();
        }
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) {
        VectorOperations all = new VectorOperations();
        all.check("byteSigns", VectorOperations::byteSigns);
        all.check("byteProducts", VectorOperations::byteProducts);
        all.check("shortSigns", VectorOperations::shortSigns);
        all.check("charOrder", VectorOperations::charOrder);
        all.check("flags", VectorOperations::flags);
        all.check("widen", VectorOperations::widen);
        all.check("narrow", VectorOperations::narrow);
        all.check("narrowInts", VectorOperations::narrowInts);
        all.check("intBits", VectorOperations::intBits);
        all.check("longBits", VectorOperations::longBits);
        all.check("longShifts", VectorOperations::longShifts);
        all.check("longOrder", VectorOperations::longOrder);
        all.check("choices", VectorOperations::choices);
        all.check("longChoices", VectorOperations::longChoices);
        all.check("mixedChoices", VectorOperations::mixedChoices);
        all.check("countFloats", VectorOperations::countFloats);
        all.check("floatOrder", VectorOperations::floatOrder);
        all.check("doubleOrder", VectorOperations::doubleOrder);
        all.check("rounding", VectorOperations::rounding);
        all.check("fused", VectorOperations::fused);
        all.check("floatsToInts", VectorOperations::floatsToInts);
        all.check("doublesToInts", VectorOperations::doublesToInts);
        all.check("reinterpreted", VectorOperations::reinterpreted);
        all.check("signs", VectorOperations::signs);
        all.check("rotations", VectorOperations::rotations);
        all.check("shortShifts", VectorOperations::shortShifts);
        all.check("product", VectorOperations::product);
        all.check("common", VectorOperations::common);
        all.check("greatest", VectorOperations::greatest);
        all.check("twice", VectorOperations::twice);
        all.check("countersOnly", VectorOperations::countersOnly);
        all.check("longCounter", VectorOperations::longCounter);
        all.check("twoCounters", VectorOperations::twoCounters);
        all.check("fallingApart", VectorOperations::fallingApart);
        all.check("manyArrays", VectorOperations::manyArrays);
        all.check("intoBuffer", VectorOperations::intoBuffer);
        all.check("withinBuffer", VectorOperations::withinBuffer);
        all.check("sizesInBuffer", VectorOperations::sizesInBuffer);
    }
}
