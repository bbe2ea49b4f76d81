import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/** The Math and bit methods that compilers replace with instructions, at the inputs where instructions differ from Java. */
public class NumericIntrinsics {
    static final long[] BITS = {
        0, 1, -1, 2, 31, 32, 64, 0x80, 0xFF00, 46_341, 0x7FFF_FFFF, -0x8000_0000L, 0x8000_0000L, 1L << 32, 3_037_000_500L,
        0x0123_4567_89AB_CDEFL, Long.MAX_VALUE, Long.MIN_VALUE,
    };
    static final double[] REALS = {
        0.0, -0.0, 0.5, -0.5, 0.49999999999999994, 1, 1.5, 2.5, -2.5, 4_503_599_627_370_497.0, 8_388_609, 1e300, -1e19,
        Double.MIN_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN,
    };

    static void integers(String title, LongBinaryOperator operator) {
        long sum = 0;
        for (int i = 0; i < 6 * BITS.length * BITS.length; i++) {
            try {
                sum = Long.rotateLeft(sum, 5) * 31 + operator.applyAsLong(BITS[i % BITS.length], BITS[i / BITS.length % BITS.length]);
            } catch (ArithmeticException e) {
                sum++;
            }
        }
        System.out.println(title + " " + sum);
    }

    static void reals(String title, DoubleBinaryOperator operator) {
        int sum = 0;
        for (int i = 0; i < 6 * REALS.length * REALS.length; i++) {
            double result = operator.applyAsDouble(REALS[i % REALS.length], REALS[i / REALS.length % REALS.length]);
            sum = Integer.rotateLeft(sum, 5) * 31 + Double.hashCode(result);
        }
        System.out.println(title + " " + sum);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        integers("leading zeros", (a, b) -> Long.numberOfLeadingZeros(a) * 100 + Integer.numberOfLeadingZeros((int) b));
        integers("trailing zeros", (a, b) -> Long.numberOfTrailingZeros(a) * 100 + Integer.numberOfTrailingZeros((int) b));
        integers("bit count", (a, b) -> Long.bitCount(a) * 100 + Integer.bitCount((int) b));
        integers("reverse bytes", (a, b) -> Long.reverseBytes(a) + Integer.reverseBytes((int) b) + Short.reverseBytes((short) a)
                + Character.reverseBytes((char) b));
        integers("reverse", (a, b) -> Long.reverse(a) + Integer.reverse((int) b) + Long.highestOneBit(a) + Long.signum(b));
        integers("rotate", (a, b) -> Long.rotateRight(a, (int) b) + Integer.rotateLeft((int) a, (int) b));
        integers("min max abs", (a, b) -> Math.min(a, b) * 3 + Math.max((int) a, (int) b) + Math.abs(a) + Math.abs((int) b));
        integers("exact sum", (a, b) -> b % 2 == 0 ? Math.addExact(a, b) : Math.subtractExact((int) a, (int) b));
        integers("exact product", (a, b) -> a % 2 == 0 ? Math.multiplyExact(a, b) : Math.multiplyExact((int) a, (int) b));
        integers("exact unary", (a, b) -> b > 0 ? Math.negateExact(a) : Math.incrementExact((int) a));
        integers("high product", Math::multiplyHigh);
        integers("floor", (a, b) -> Math.floorDiv(a, b) + Math.floorMod((int) a, (int) b));
        integers("unsigned", (a, b) -> Long.divideUnsigned(a, b) + Integer.remainderUnsigned((int) a, (int) b) + Long.compareUnsigned(a, b));
        reals("min", (a, b) -> Math.min(a, b));
        reals("max", (a, b) -> Math.max(a, b));
        reals("float min max", (a, b) -> a < 1 ? Math.min((float) a, (float) b) : Math.max((float) a, (float) b));
        reals("abs sign", (a, b) -> b > 0 ? Math.abs(a) : b < 0 ? Math.abs((float) a) : Math.signum(a));
        reals("copy sign", (a, b) -> Double.isNaN(b) ? Math.sqrt(a) : Math.copySign(a, b));
        reals("to integral", (a, b) -> b > 0 ? Math.floor(a) : b < 0 ? Math.ceil(a) : Math.rint(a));
        reals("round", (a, b) -> Math.round(a) % 1000 + Math.round((float) b));
        reals("bits", (a, b) -> Double.longBitsToDouble(Double.doubleToLongBits(a * b) >>> 1) + Float.floatToIntBits((float) (a / b)));
        // Math's own transcendental functions may differ by an ulp between tiers, so those go through float.
        reals("transcendental", (a, b) -> (float) (b > 1 ? Math.sin(a) : b > 0 ? Math.log(a) : b < 0 ? Math.exp(a) : Math.cos(a)));
        reals("power", (a, b) -> (float) Math.pow(a, b) + (float) Math.pow(a, 0.5));
        reals("tangent", (a, b) -> (float) Math.tan(a));
        integers("whole powers", (a, b) -> (long) Math.pow(a % 10, b % 16));
        reals("strict", (a, b) -> StrictMath.atan2(a, b) + StrictMath.tan(a) + StrictMath.log1p(b));
        System.out.println(Math.class.getMethod("pow", double.class, double.class));
        System.out.println(Math.class.getMethod("exp", double.class).invoke(null, 0.0));
        System.out.println(Math.fma(0.1, 10, -1) + " " + Math.fma(0.1f, 10f, -1f));
    }
}
