/** Switches at the ends of the int range, labelled jumps, finally blocks, and variables that trade places in loops. */
public class ControlFlow {
    enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES }

    static final int MAX = Integer.MAX_VALUE;
    static final int MIN = Integer.MIN_VALUE;
    static final int[] KEYS = {MIN, MIN + 1, MIN + 2, MIN + 3, -1000, -3, -2, -1, 0, 1, 2, 3, 4, 1000, MAX - 3, MAX - 2, MAX - 1, MAX};

    @SuppressWarnings("fallthrough")
    static int tables(int key) {
        int result = 0;
        switch (key) {
            case -2: result += 1;
            case -1: result += 2; break;
            case 1: result += 4;
            default: result += 8;
            case 2: result += 16; break;
            case 3: return 99;
        }
        result += switch (key) { case MAX - 2 -> 100; case MAX - 1 -> 200; case MAX -> 300; default -> 0; };
        result += switch (key) { case MIN -> 400; case MIN + 1 -> 500; case MIN + 2 -> 600; default -> 0; };
        return result + switch (key) { case MIN -> 1000; case -1000, 1000 -> 2000; case 0 -> 3000; case MAX -> 4000; default -> 0; };
    }

    static int named(String word, Suit suit) {
        int fromWord = switch (word) {
            case "Aa" -> 1; // "Aa" and "BB" have the same hash code.
            case "BB" -> 2;
            case "" -> 3;
            default -> 4;
        };
        return fromWord * 10 + switch (suit) { case CLUBS, SPADES -> 1; case HEARTS -> 2; case DIAMONDS -> 3; };
    }

    static int labelled(int seed) {
        int steps = 0;
        rows:
        for (int row = 0; row < 5; row++) {
            int column = 0;
            do {
                steps += row ^ column;
                if ((seed + column) % 7 == 0) {
                    continue rows;
                }
                if (row * column > seed % 13 && (seed & 1) == 0 || steps > 40) {
                    break rows;
                }
            } while (++column < 4);
            steps++;
        }
        return steps;
    }

    @SuppressWarnings("finally")
    static int cleanups(int mode) {
        int trail = 0;
        for (int i = 0; i < 3; i++) {
            try {
                try {
                    trail = trail * 4 + 1;
                    if (mode == 0) {
                        continue;
                    } else if (mode == 1) {
                        break;
                    } else if (mode == 2 || mode == 3) {
                        return trail;
                    }
                    trail /= mode - 4;
                } finally {
                    trail = trail * 4 + 2;
                    if (mode == 3) {
                        return -trail;
                    }
                }
            } catch (ArithmeticException e) {
                trail = trail * 4 + 3;
            }
        }
        return trail;
    }

    /** Each variable takes another's old value, so the moves at the loop's head must be parallel. */
    static long rotation(int turns) {
        long a = 1;
        long b = 2;
        long c = 3;
        long previous = 0;
        double left = 0.5;
        double right = 8;
        for (int i = 0; i < turns; i++) {
            previous = a;
            a = b;
            b = c;
            c = previous;
            double held = left;
            left = right;
            right = held;
        }
        return a + 10 * b + 100 * c + 1000 * previous + (long) (left / right) * 10_000;
    }

    static int ackermann(int m, int n) {
        return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
    }

    public static void main(String[] args) {
        String[] words = {"Aa", "BB", "", "C#", "other"};
        long[] sums = new long[5];
        for (int i = 0; i < 6000; i++) {
            sums[0] = sums[0] * 31 + tables(KEYS[i % KEYS.length]);
            sums[1] = sums[1] * 31 + named(words[i % 5], Suit.values()[i % 4]);
            sums[2] = sums[2] * 31 + labelled(i);
            sums[3] = sums[3] * 31 + cleanups(i % 6);
            sums[4] = sums[4] * 31 + rotation(i % 8);
        }
        System.out.println(java.util.Arrays.toString(sums));
        for (int key : KEYS) {
            System.out.println(key + " -> " + tables(key));
        }
        System.out.println(ackermann(2, 100) + " " + ackermann(3, 4));
    }
}
