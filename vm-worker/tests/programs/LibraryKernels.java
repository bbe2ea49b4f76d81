import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Library methods that optimized code hands to the runtime: first with ordinary arguments, then with odd ones. */
public final class LibraryKernels {
    private static final Random RANDOM = new Random(11);
    private static boolean isOdd;

    private int depth;

    private LibraryKernels() {}

    /** Runs of ones make carries travel. */
    private static BigInteger number(int bits) {
        BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
        return RANDOM.nextInt(4) == 0 ? ones : new BigInteger(bits, RANDOM);
    }

    private static long products() {
        BigInteger left = number(33 + RANDOM.nextInt(1400));
        return left.multiply(number(33 + RANDOM.nextInt(700))).hashCode() + left.pow(2).hashCode();
    }

    private static long powers() {
        return number(400).modPow(number(9), number(2 + RANDOM.nextInt(400)).setBit(0)).hashCode();
    }

    private static long text() {
        char[] chars = new char[RANDOM.nextInt(RANDOM.nextInt(20) == 0 ? 700 : 40)];
        Arrays.fill(chars, 'a');
        if (chars.length > 0) {
            chars[RANDOM.nextInt(chars.length)] = "z\u007f\u0080\u00ff\u0100".charAt(RANDOM.nextInt(5));
        }
        String string = new String(chars);
        String shortened = new StringBuilder(string).append('\u03b8').deleteCharAt(chars.length).toString();
        return Arrays.hashCode(string.toCharArray()) + Arrays.hashCode(shortened.getBytes(StandardCharsets.UTF_8));
    }

    private static long copies() {
        int slack = isOdd ? 3 : 0;
        long[] longs = {1, 2, 3, 4, 5, 6};
        System.arraycopy(longs, RANDOM.nextInt(3) - slack / 2, longs, RANDOM.nextInt(3), RANDOM.nextInt(5 + slack));
        Object[] mixed = {"a", null, "c", isOdd && RANDOM.nextBoolean() ? (Object) 4 : "d"};
        String[] strings = Arrays.copyOf(mixed, RANDOM.nextInt(7) - slack / 2, String[].class);
        String[] part = Arrays.copyOfRange(strings, RANDOM.nextInt(strings.length + 1 + slack), 9);
        return Arrays.hashCode(longs) + Arrays.hashCode(part);
    }

    private static long functions() {
        double x = isOdd ? Double.NaN : RANDOM.nextDouble();
        return Double.hashCode(StrictMath.sin(x) + StrictMath.atan2(x, 2) + StrictMath.log(x));
    }

    private synchronized int inner() {
        depth++;
        return isOdd && Thread.holdsLock(this) ? -depth : depth;
    }

    private synchronized long outer() {
        return inner() + inner() + (isOdd && !Thread.holdsLock(this) ? 1000 : 0);
    }

    private static void check(String name, int runs, LongSupplier step) {
        long hash = 0;
        for (int run = 0; run < runs + 200; run++) {
            isOdd = run >= runs;
            try {
                hash = hash * 31 + step.getAsLong();
            } catch (RuntimeException e) {
                hash = hash * 31 + e.getClass().getName().hashCode();
            }
        }
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) {
        check("products", 6000, LibraryKernels::products);
        check("powers", 2000, LibraryKernels::powers);
        check("text", 8000, LibraryKernels::text);
        check("copies", 8000, LibraryKernels::copies);
        check("functions", 8000, LibraryKernels::functions);
        LibraryKernels locked = new LibraryKernels();
        check("nested locks", 8000, locked::outer);
        System.out.println("still locked: " + Thread.holdsLock(locked));
    }
}
