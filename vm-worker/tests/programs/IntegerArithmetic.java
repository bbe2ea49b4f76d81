/** Every int and long operation over the corner values, with variable and with constant operands. */
public class IntegerArithmetic {
    static final int[] INTS = {
        0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 64, 127, 128, -128, 255, 32767, 32768, 65535, 65536,
        0x5555_5555, 1 << 30, Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE + 1,
    };
    static final long[] LONGS = {
        0, 1, -1, 2, -3, 10, 31, 32, 63, 64, 65, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, 1L << 32,
        0xFFFF_FFFFL, 0x0123_4567_89AB_CDEFL, 1L << 62, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1,
    };
    static final String[] BINARY = {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>", "compare", "zero"};
    static final int CONSTANT_FORMS = 24;

    static int bit(boolean value, int position) {
        return value ? 1 << position : 0;
    }

    static int binary(int operator, int a, int b) {
        return switch (operator) {
            case 0 -> a + b;
            case 1 -> a - b;
            case 2 -> a * b;
            case 3 -> a / b;
            case 4 -> a % b;
            case 5 -> a & b;
            case 6 -> a | b;
            case 7 -> a ^ b;
            case 8 -> a << b;
            case 9 -> a >> b;
            case 10 -> a >>> b;
            case 11 -> bit(a < b, 0) | bit(a <= b, 1) | bit(a == b, 2) | bit(a != b, 3) | bit(a >= b, 4) | bit(a > b, 5);
            default -> bit(a - b < 0, 0) | bit(a <= 0, 1) | bit(a == 0, 2) | bit(b != 0, 3) | bit(b >= 0, 4) | bit(b > 0, 5);
        };
    }

    static long binary(int operator, long x, long y) {
        return switch (operator) {
            case 0 -> x + y;
            case 1 -> x - y;
            case 2 -> x * y;
            case 3 -> x / y;
            case 4 -> x % y;
            case 5 -> x & y;
            case 6 -> x | y;
            case 7 -> x ^ y;
            case 8 -> x << y;
            case 9 -> x >> y;
            case 10 -> x >>> y;
            case 11 -> bit(x < y, 0) | bit(x <= y, 1) | bit(x == y, 2) | bit(x != y, 3) | bit(x >= y, 4) | bit(x > y, 5);
            default -> bit(x - y < 0, 0) | bit(x + 1 > x, 1) | bit(-x == x, 2) | bit((int) x == y, 3);
        };
    }

    /** The shapes that a compiler reduces in strength or folds. */
    static long withConstant(int form, int a, long x) {
        return switch (form) {
            case 0 -> a / -1 + x / -1;
            case 1 -> a % -1 + x % -1;
            case 2 -> a / 2 + x / 1024;
            case 3 -> a % 8 + x % 16;
            case 4 -> a / 7 + x / 7;
            case 5 -> a % -7 + x % 1_000_000_007L;
            case 6 -> a / Integer.MIN_VALUE + x / Long.MIN_VALUE;
            case 7 -> a % Integer.MIN_VALUE + x % Long.MIN_VALUE;
            case 8 -> a / -4 + x / -8;
            case 9 -> a * 9 + x * -1 + a * Integer.MIN_VALUE;
            case 10 -> (a << 32) + (x << 64) + (a >> 33) + (x >>> -1);
            case 11 -> (a << 24 >> 24) + (x << 32 >>> 32);
            case 12 -> (a << 20 << 20) + (a >> 20 >> 20) + (x >>> 40 >>> 40);
            case 13 -> (byte) a + (short) x;
            case 14 -> (char) a + (char) (byte) x;
            case 15 -> (int) x * (long) a;
            case 16 -> (long) (a + 1) - ((long) a + 1);
            case 17 -> -a + ~x;
            case 18 -> a * 2 / 2 + x * 4 / 4;
            case 19 -> (a & 0xFFFF_FFFFL) ^ (int) (x >> 32);
            case 20 -> (a << 5 | a >>> -5) + (x >>> 13 | x << 51);
            case 21 -> (a - a) + (x ^ x) + (a & 0) + (x | -1) + (0 - a);
            case 22 -> a + 1 > a ? a + Integer.MIN_VALUE < 5 + Integer.MIN_VALUE ? 1 : 2 : 3;
            default -> increments(a);
        };
    }

    static int increments(int value) {
        value += 127;
        value -= 128;
        value += 32767;
        value -= 32768;
        byte narrow = (byte) value;
        narrow >>>= 1;
        char letter = (char) value;
        letter -= 70_000;
        return value++ + ++value + narrow + letter;
    }

    public static void main(String[] args) {
        for (int operator = 0; operator < BINARY.length; operator++) {
            long sum = 0;
            int zeroDivisors = 0;
            for (int round = 0; round < 4; round++) {
                for (int i = 0; i < INTS.length * INTS.length; i++) {
                    try {
                        sum = sum * 31 + binary(operator, INTS[i / INTS.length], INTS[i % INTS.length]);
                    } catch (ArithmeticException e) {
                        zeroDivisors++;
                    }
                }
                for (int i = 0; i < LONGS.length * LONGS.length; i++) {
                    try {
                        sum = sum * 31 + binary(operator, LONGS[i / LONGS.length], LONGS[i % LONGS.length]);
                    } catch (ArithmeticException e) {
                        zeroDivisors++;
                    }
                }
            }
            System.out.println(BINARY[operator] + " " + sum + ", zero divisors " + zeroDivisors);
        }
        for (int form = 0; form < CONSTANT_FORMS; form++) {
            long sum = 0;
            for (int a : INTS) {
                for (long x : LONGS) {
                    sum = sum * 31 + withConstant(form, a, x);
                }
            }
            System.out.println("constant form " + form + " " + sum);
        }
    }
}
