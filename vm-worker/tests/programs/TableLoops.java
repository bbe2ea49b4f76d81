import java.util.function.IntSupplier;

/** Hot loops index constant tables by a counter plus a constant, while the tables move and the counter is below zero. */
public class TableLoops {
    static final int[] NUMBERS = new int[300];
    static final byte[] BYTES = new byte[70_000];
    static final Object[] OBJECTS = new Object[40_000];
    static Object garbage;

    static int sumAhead(int from, int to) {
        int sum = 0;
        for (int i = from; i < to; i++) {
            sum = sum * 31 + NUMBERS[i + 100] + BYTES[i + 65_536];
        }
        return sum;
    }

    static int sumBehind(int from, int count) {
        int sum = 0;
        for (int i = from; i != from + count; i++) {
            sum = sum * 31 + NUMBERS[i - 1];
        }
        return sum;
    }

    /** Each store dirties a card far from that of the counter alone. */
    static void refill(int round) {
        for (int i = -20; i < 20; i++) {
            OBJECTS[i + 30_000] = new int[] {round + i};
            NUMBERS[i + 100] += i;
            garbage = new long[40];
        }
    }

    /** The profile sees one case. */
    static int pick(int key) {
        int sum = 0;
        for (int i = 0; i < 50; i++) {
            sum += switch (key) {
                case 0 -> NUMBERS[i];
                case 1 -> NUMBERS[i + 1];
                case 2 -> BYTES[i + 2];
                default -> i;
            };
        }
        return sum;
    }

    static void attempt(IntSupplier sum) {
        try {
            System.out.println(sum.getAsInt());
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < BYTES.length; i++) {
            BYTES[i] = (byte) (i * 7);
            NUMBERS[i % NUMBERS.length] += i;
        }
        int hash = 0;
        for (int round = 0; round < 6_000; round++) {
            refill(round);
            if (round % 2_000 == 0) {
                System.gc();
            }
            hash = hash * 31 + sumAhead(-100, round % 50) + sumBehind(1, 60) + pick(1) + ((int[]) OBJECTS[29_980])[0];
        }
        System.out.println(hash);
        for (int edge : new int[] {-101, 195, Integer.MAX_VALUE - 10, Integer.MIN_VALUE}) {
            attempt(() -> sumAhead(edge, edge + 10));
            attempt(() -> sumBehind(edge, 10));
        }
        System.out.println(pick(0) + " " + pick(2) + " " + pick(-5));
    }
}
