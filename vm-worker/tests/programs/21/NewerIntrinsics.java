import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.function.ToLongFunction;

/** Intrinsics that came after 17, and those whose methods have changed since. */
public class NewerIntrinsics {
    static final long[] CORNERS = {1, -1, 2, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE + 1, Long.MAX_VALUE};
    static final Class<?>[] CLASSES = {int.class, int[].class, Runnable.class, String.class, Thread.State[].class};
    static final ThreadLocal<Integer> LOCAL = ThreadLocal.withInitial(() -> 7);

    static long number(Random random) {
        return random.nextInt(3) == 0 ? CORNERS[random.nextInt(CORNERS.length)] : random.nextLong() | 1;
    }

    /** Mostly ASCII, with at most one other char at any place. */
    static char[] text(Random random) {
        char[] chars = new char[random.nextInt(90)];
        Arrays.fill(chars, (char) ('a' + random.nextInt(26)));
        if (chars.length > 0) {
            chars[random.nextInt(chars.length)] = "xé€".charAt(random.nextInt(3));
        }
        return chars;
    }

    static long bits(Random random) {
        long value = number(random);
        long mask = number(random);
        return Long.compress(value, mask) + 3 * Long.expand(value, mask) + 5L * Integer.compress((int) value, (int) mask)
                + 7L * Integer.expand((int) value, (int) mask) + Long.reverse(value) + Integer.reverse((int) mask);
    }

    static long unsigned(Random random) {
        long left = number(random);
        long right = number(random);
        return Long.divideUnsigned(left, right) + 3 * Long.remainderUnsigned(left, right)
                + 5L * Integer.divideUnsigned((int) left, (int) right)
                + 7L * Integer.remainderUnsigned((int) left, (int) right) + Math.unsignedMultiplyHigh(left, right);
    }

    static long guardedDivision(Random random) {
        int divisor = random.nextInt(3);
        long sum = 0;
        for (int i = 0; i < 20; i++) {
            if (divisor != 0) {
                sum += Integer.divideUnsigned(-1, divisor);
            }
        }
        try {
            return sum + Long.remainderUnsigned(sum, random.nextInt(1000));
        } catch (ArithmeticException e) {
            return e.getMessage().length();
        }
    }

    static long hashes(Random random) {
        char[] chars = text(random);
        byte[] bytes = new byte[chars.length];
        random.nextBytes(bytes);
        short[] shorts = new short[chars.length];
        Arrays.fill(shorts, (short) random.nextInt());
        int[] ints = new int[chars.length];
        Arrays.fill(ints, random.nextInt());
        return new String(chars).hashCode() + 3L * Arrays.hashCode(chars) + 5L * Arrays.hashCode(bytes)
                + 7L * Arrays.hashCode(shorts) + 11L * Arrays.hashCode(ints);
    }

    static long recoding(Random random) {
        String text = new StringBuilder().append(text(random)).append('!').toString();
        String decoded = new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
        return decoded.hashCode() + 3L * decoded.substring(text.length() / 2).hashCode() + text.indexOf('é');
    }

    static long classes(Random random) {
        Class<?> type = CLASSES[random.nextInt(CLASSES.length)];
        Thread.onSpinWait();
        return (type.isArray() ? 1 : 0) + (type.isPrimitive() ? 2 : 0) + (type.isInterface() ? 4 : 0)
                + 8L * (type.getModifiers() & Modifier.classModifiers()) + LOCAL.get();
    }

    static long floats(Random random) {
        Double boxed = random.nextDouble(-70_000, 70_000);
        Float half = Float.float16ToFloat(Float.floatToFloat16(boxed.floatValue()));
        return Float.floatToIntBits(half) + Double.doubleToLongBits(StrictMath.sin(boxed));
    }

    static void run(String title, ToLongFunction<Random> step) {
        Random random = new Random(1);
        long hash = 0;
        for (int i = 0; i < 4000; i++) {
            hash = 31 * hash + step.applyAsLong(random);
        }
        System.out.println(title + " " + hash);
    }

    public static void main(String[] args) {
        run("bits", NewerIntrinsics::bits);
        run("unsigned", NewerIntrinsics::unsigned);
        run("guarded division", NewerIntrinsics::guardedDivision);
        run("hashes", NewerIntrinsics::hashes);
        run("recoding", NewerIntrinsics::recoding);
        run("classes", NewerIntrinsics::classes);
        run("floats", NewerIntrinsics::floats);
    }
}
