import java.util.function.IntUnaryOperator;

/** Loops of a few turns, which optimized code copies out: first with ordinary arguments, then with ones that exit. */
public final class ShortLoops {
    private static final int[] STEPS = {1, 0, -1, 0};
    private static int[] cells = new int[8];

    private ShortLoops() {}

    private static int bounds(int x) {
        for (int i = 0; i <= 6; i += 3) {
            x = x * 31 + i;
        }
        for (int i = 7; i > 0; i -= 2) {
            x = x * 31 + i;
        }
        for (int i = 2; i >= -1; i--) {
            x = x * 31 + i;
        }
        for (int i = 0; ++i < 4; ) {
            x = x * 31 + i;
        }
        int last = 0;
        while ((x += last) != 0 && last < 3) {
            last++;
        }
        return x + last;
    }

    /** The counter passes the largest integer, and comes around until it lands on it. */
    private static int wrapping(int x) {
        int sum = 0;
        if (x % 1000 == 1) {
            for (int i = Integer.MAX_VALUE - 65534; i < Integer.MAX_VALUE; i += 65535) {
                sum++;
            }
        }
        return sum;
    }

    private static int neighbours(int x) {
        int count = 0;
        for (int row = -1; row <= 1; row++) {
            for (int column = -1; column <= 1; column++) {
                if (row == 0 && column == 0) {
                    continue;
                }
                count += (x >> (row * 3 + column + 4) & 1) == 0 ? row : 2 * column;
            }
        }
        return count;
    }

    private static int cases(int x) {
        for (int step : STEPS) {
            switch (x + step & 3) {
                case 0 -> x += 5;
                case 1 -> x ^= 9;
                default -> x = x * 3 + step;
            }
        }
        return x;
    }

    /** A later turn fails, and what the earlier ones stored must be there. */
    private static int failing(int x) {
        int[] own = new int[4];
        int turn = 0;
        try {
            for (; turn < 4; turn++) {
                own[turn] = cells[turn + (x < 0 ? -x : 0)] += 1000 / (x + turn);
            }
        } catch (ArithmeticException | ArrayIndexOutOfBoundsException e) {
            return turn + own[0] + own[1] + e.getClass().getName().length();
        }
        return own[3];
    }

    /** The last turn's index is outside an array that would otherwise not be allocated. */
    private static int overrunning(int x) {
        int[] own = {x, 2, 3};
        int sum = 0;
        for (int i = 0; i < 4; i++) {
            if (x < 0 || i < 3) {
                sum += own[i];
            }
        }
        return sum;
    }

    private static int swapping(int x) {
        String first = "a";
        String second = x < 0 ? null : "bc";
        for (int i = 0; i < 5; i++) {
            String held = first;
            x += first.length();
            first = second;
            second = held;
        }
        return x + first.length();
    }

    private static void check(String name, IntUnaryOperator step) {
        int hash = 0;
        for (int x = 12_000; x > -8; x--) {
            try {
                hash = hash * 31 + step.applyAsInt(x);
            } catch (RuntimeException e) {
                hash = hash * 31 + e.getClass().getName().hashCode();
            }
        }
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) {
        check("bounds", ShortLoops::bounds);
        check("wrapping", ShortLoops::wrapping);
        check("neighbours", ShortLoops::neighbours);
        check("cases", ShortLoops::cases);
        check("failing", ShortLoops::failing);
        check("overrunning", ShortLoops::overrunning);
        check("swapping", ShortLoops::swapping);
    }
}
