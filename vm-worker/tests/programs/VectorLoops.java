import java.util.Arrays;
import java.util.Random;

/** Loops that become vector code and loops that must not, over every length, alignment and overlap. */
public final class VectorLoops {
    private static final int SIZE = 140;
    private static final int MARGIN = 4;
    private static final Random RANDOM = new Random(5);

    /** The same array may be both. */
    private interface Loop<T> {
        long run(T a, T b, int from, int to, int k);
    }

    private VectorLoops() {}

    static long fillBytes(byte[] a, byte[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] = (byte) k; return 0; }
    static long mixBytes(byte[] a, byte[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] ^= (b[i] << 3) - i + k; return 0; }
    static long highBits(byte[] a, byte[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] = (byte) (a[i] + b[i] >> 1); return 0; }
    static long farShift(byte[] a, byte[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] += b[i] << 9; return 0; }
    static long sumBytes(byte[] a, byte[] b, int from, int to, int k) { for (int i = from; i < to; i++) k += a[i]; return k; }
    static long clampBytes(byte[] a, byte[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] = (byte) Math.max(a[i] + b[i], 0); return 0; }
    static long mixChars(char[] a, char[] b, int from, int to, int k) { for (int i = from; i <= to; i++) a[i] = (char) (-a[i] * b[i + 1] | i); return 0; }
    static long lowBytes(char[] a, char[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] = (char) (byte) b[i]; return 0; }

    static long spread(int[] a, int[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i + 1] = b[i] + 1; return 0; }
    static long slide(int[] a, int[] b, int from, int to, int k) { int by = k & 3; for (int i = from; i < to; i++) a[i] += b[i - by]; return 0; }
    static long falling(int[] a, int[] b, int from, int to, int k) { for (int i = to; i >= from; i--) k += a[i] = b[i + 1] - i; return k; }
    static long fallingShort(int[] a, int[] b, int from, int to, int k) { int i = to; for (; i > from; i--) a[i - 1] += k; return i; }
    static long neighbours(int[] a, int[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] += a[i - 1]; return 0; }
    static long shifts(int[] a, int[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] = (a[i] >> k) + (b[i] >>> k) ^ b[i] << k ^ i * i; return 0; }
    static long varyingShifts(int[] a, int[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] += k << b[i]; return 0; }
    static long bounds(int[] a, int[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] = Math.min(Math.abs(a[i] * 3), Math.max(b[i], k)) - i; return 0; }
    static long swap(int[] a, int[] b, int from, int to, int k) { for (int i = from; i < to; i++) { int held = a[i]; a[i] = b[i] + 1; b[i] = held; } return 0; }
    static long dot(int[] a, int[] b, int from, int to, int k) { for (int i = from; i < to; i++) k += a[i] * b[i + 2]; return k; }
    static long least(int[] a, int[] b, int from, int to, int k) { for (int i = from; i < to; i++) k = Math.min(k, a[i] += b[i]); return k; }
    static long parity(int[] a, int[] b, int from, int to, int k) { for (int i = from; i < to; i++) k ^= a[i]; return k; }
    static long prefixes(int[] a, int[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] = k += b[i]; return k; }
    static long last(int[] a, int[] b, int from, int to, int k) { int i = from; for (; i < to; i++) k = a[i]++; return k * 31L + i; }

    static long mixLongs(long[] a, long[] b, int from, int to, int k) { long sum = k; for (int i = from; i < to; i++) sum += a[i] = (a[i] >> k) - (b[i] >>> 7 | b[i] << k); return sum; }
    static long countLongs(long[] a, long[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] = i + k; return 0; }
    static long mixFloats(float[] a, float[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] = -a[i] / (Math.abs(b[i]) + 1) + k; return 0; }
    static long mixDoubles(double[] a, double[] b, int from, int to, int k) { for (int i = from; i < to; i++) a[i] = Math.sqrt(Math.abs(a[i] * 0.7 - b[i])) + k; return 0; }
    static long sumDoubles(double[] a, double[] b, int from, int to, int k) { double sum = 0; for (int i = from; i < to; i++) sum += a[i]; return Double.doubleToLongBits(sum); }

    /** The last runs go past the arrays' ends. */
    private static <T> void check(String name, T[] arrays, Loop<T> loop) {
        long hash = 0;
        for (int run = 0; run < 420; run++) {
            int from = MARGIN + RANDOM.nextInt(20), to = RANDOM.nextInt(SIZE - MARGIN) + (run < 415 ? 0 : SIZE);
            try {
                hash = hash * 31 + loop.run(arrays[run & 1], arrays[RANDOM.nextInt(2)], from, to, RANDOM.nextInt());
            } catch (ArrayIndexOutOfBoundsException e) {
                hash = hash * 31 + e.getMessage().hashCode();
            }
            if (run % 4 == 3) {
                hash = hash * 31 + Arrays.deepHashCode(arrays);
            }
        }
        System.out.println(name + " " + hash);
    }

    private static byte[][] bytes() {
        byte[][] arrays = new byte[2][SIZE];
        Arrays.stream(arrays).forEach(RANDOM::nextBytes);
        return arrays;
    }

    private static char[][] chars() {
        return Arrays.stream(ints()).map(VectorLoops::truncated).toArray(char[][]::new);
    }

    private static char[] truncated(int[] numbers) {
        char[] chars = new char[SIZE];
        for (int i = 0; i < SIZE; i++) chars[i] = (char) numbers[i];
        return chars;
    }

    private static int[][] ints() { return new int[][] {RANDOM.ints(SIZE).toArray(), RANDOM.ints(SIZE).toArray()}; }
    private static long[][] longs() { return new long[][] {RANDOM.longs(SIZE).toArray(), RANDOM.longs(SIZE).toArray()}; }
    private static double[][] doubles() { return new double[][] {RANDOM.doubles(SIZE).toArray(), RANDOM.doubles(SIZE).toArray()}; }

    public static void main(String[] args) {
        check("fillBytes", bytes(), VectorLoops::fillBytes);
        check("mixBytes", bytes(), VectorLoops::mixBytes);
        check("highBits", bytes(), VectorLoops::highBits);
        check("farShift", bytes(), VectorLoops::farShift);
        check("sumBytes", bytes(), VectorLoops::sumBytes);
        check("clampBytes", bytes(), VectorLoops::clampBytes);
        check("mixChars", chars(), VectorLoops::mixChars);
        check("lowBytes", chars(), VectorLoops::lowBytes);
        check("spread", ints(), VectorLoops::spread);
        check("slide", ints(), VectorLoops::slide);
        check("falling", ints(), VectorLoops::falling);
        check("fallingShort", ints(), VectorLoops::fallingShort);
        check("neighbours", ints(), VectorLoops::neighbours);
        check("shifts", ints(), VectorLoops::shifts);
        check("varyingShifts", ints(), VectorLoops::varyingShifts);
        check("bounds", ints(), VectorLoops::bounds);
        check("swap", ints(), VectorLoops::swap);
        check("dot", ints(), VectorLoops::dot);
        check("least", ints(), VectorLoops::least);
        check("parity", ints(), VectorLoops::parity);
        check("prefixes", ints(), VectorLoops::prefixes);
        check("last", ints(), VectorLoops::last);
        check("mixLongs", longs(), VectorLoops::mixLongs);
        check("countLongs", longs(), VectorLoops::countLongs);
        check("mixFloats", new float[2][SIZE], VectorLoops::mixFloats);
        check("mixDoubles", doubles(), VectorLoops::mixDoubles);
        check("sumDoubles", doubles(), VectorLoops::sumDoubles);
    }
}
