/** Float and double arithmetic, comparisons and conversions on NaN, signed zeros, subnormals and range limits. */
public class FloatingPoint {
    static final double[] VALUES = {
        0.0, -0.0, 1, -1, 0.5, -0.5, 0.1, 2.5, -3.5, 3, 1e-310, 1e-45, 16_777_217, 2_147_483_647.5, -2_147_483_648.9,
        2_147_483_648.0, 9.223372036854775807e18, -9.3e18, 1e39, Double.MIN_VALUE, Double.MAX_VALUE, Float.MAX_VALUE,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN,
    };
    static final long[] INTEGERS = {
        0, -1, 16_777_217, Integer.MAX_VALUE, Integer.MIN_VALUE, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE,
        0x4000_0040_0000_0001L, // Rounds differently when it goes to float by way of double.
    };
    static final String[] OPERATORS = {"+", "-", "*", "/", "%", "negate", "identities", "no fusing", "order", "select"};

    static double onDoubles(int operator, double a, double b) {
        return switch (operator) {
            case 0 -> a + b;
            case 1 -> a - b;
            case 2 -> a * b;
            case 3 -> a / b;
            case 4 -> a % b;
            case 5 -> b > 0 ? -a : 0.0 - a;
            case 6 -> b > 1 ? a + 0.0 : b > 0 ? a * 0.0 : b < -1 ? a - a : b < 0 ? a / a : a / 3.0;
            case 7 -> a * b + 0.1 - a;
            case 8 -> (a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a == b ? 4 : 0) + (!(a >= b) ? 8 : 0) + (!(a > b) ? 16 : 0)
                    + (a != a ? 32 : 0);
            default -> a < b ? a : b;
        };
    }

    static float onFloats(int operator, float x, float y) {
        return switch (operator) {
            case 0 -> x + y;
            case 1 -> x - y;
            case 2 -> x * y;
            case 3 -> x / y;
            case 4 -> x % y;
            case 5 -> y > 0 ? -x : 0f - x;
            case 6 -> y > 1 ? x + 0f : y > 0 ? x * 2f : y < -1 ? x - x : y < 0 ? x * 1f : x / 10f;
            case 7 -> x * y + 0.1f - x;
            case 8 -> (x > y ? 1 : 0) + (x >= y ? 2 : 0) + (x != y ? 4 : 0) + (!(x <= y) ? 8 : 0) + (!(x < y) ? 16 : 0)
                    + (x == x ? 32 : 0);
            default -> x > y ? x : y;
        };
    }

    static long narrowed(double value) {
        float single = (float) value;
        long sum = (int) value;
        sum = sum * 31 + (long) value;
        sum = sum * 31 + (int) single;
        sum = sum * 31 + (long) single;
        sum = sum * 31 + (byte) value + (char) value + (short) single;
        return sum * 31 + Double.doubleToLongBits(single);
    }

    static long widened(long value) {
        int low = (int) value;
        return Float.floatToIntBits(value) + 3 * Double.doubleToLongBits(value)
                + 5L * Float.floatToIntBits(low) + 7 * Double.doubleToLongBits(low) + (long) (float) value;
    }

    /** A sum whose terms may not be reordered. */
    static float harmonic(int terms) {
        float sum = 0;
        for (int i = 1; i <= terms; i++) {
            sum += 1f / i;
        }
        return sum;
    }

    public static void main(String[] args) {
        for (int operator = 0; operator < OPERATORS.length; operator++) {
            long doubles = 0;
            long floats = 0;
            for (int round = 0; round < 4; round++) {
                for (double a : VALUES) {
                    for (double b : VALUES) {
                        // The rotation keeps two wrong sign bits from cancelling each other.
                        doubles = Long.rotateLeft(doubles, 7) * 31 + Double.doubleToLongBits(onDoubles(operator, a, b));
                        floats = floats * 31 + Float.floatToIntBits(onFloats(operator, (float) a, (float) b));
                    }
                }
            }
            System.out.println(OPERATORS[operator] + " " + doubles + " " + floats);
        }
        for (double value : VALUES) {
            long sum = 0;
            for (int i = 0; i < 300; i++) {
                sum = sum * 3 + narrowed(value) + widened(INTEGERS[i % INTEGERS.length]);
            }
            System.out.println(value + " " + (float) value + " " + (int) value + " " + (long) value + " " + sum);
        }
        System.out.println(harmonic(100_000));
        System.out.println(Double.parseDouble("2.2250738585072011e-308") + " " + Double.toHexString(0.1));
        System.out.println(Integer.toHexString(Float.floatToRawIntBits(Float.intBitsToFloat(0x7FC1_2345))));
    }
}
