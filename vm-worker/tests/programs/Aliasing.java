import java.util.Arrays;

/** Loads that may not be merged or hoisted, because another name, a call or a handler can change the place. */
public class Aliasing {
    static class Cell {
        int value;
        byte narrow;
        Cell next;
    }

    static class SubCell extends Cell {}

    static class Leaky {
        final int fixed;
        final int seen;

        Leaky(int value) {
            int early = peek();
            fixed = value;
            seen = early * 1000 + peek();
        }

        int peek() { return fixed; }
    }

    static int global;

    static int twoNames(Cell a, SubCell b, int i) {
        a.value = i;
        b.value = -i;
        a.narrow = (byte) i;
        b.narrow += (byte) 100;
        return a.value * 3 + a.narrow;
    }

    static int twoArrays(int[] a, int[] b, int i, int j) {
        int before = a[i];
        b[j] = before + 1;
        for (int k = 1; k < a.length; k++) {
            b[k] = a[k - 1] + a[i];
        }
        return a[i] - before;
    }

    static int covariant(Object[] objects, String[] strings, int i) {
        strings[0] = "a";
        objects[0] = i % 2 == 0 ? "bb" : "ccc";
        return strings[0].length();
    }

    static int loopWithRareStore(Cell read, Cell written, int at) {
        int sum = 0;
        for (int i = 0; i < 8; i++) {
            sum += read.value + global;
            if (i == at) {
                written.value++;
            } else if (i == at + 3) {
                bump(2);
            }
        }
        return sum;
    }

    static void bump(int depth) {
        global++;
        if (depth > 0) {
            bump(depth - 1);
        }
    }

    static int acrossBulkWrites(int[] array, int i) {
        array[1] = i;
        array[2] = -i;
        System.arraycopy(array, 1, array, 2, 2);
        int copied = array[2];
        Arrays.fill(array, 2, 3, 5);
        return copied + array[2] + array[3];
    }

    /** The first store looks dead, but the handler reads it. */
    static int acrossThrow(Cell cell, int divisor) {
        try {
            cell.value = 1;
            cell.value = 100 / divisor;
            cell.next.value = 7;
        } catch (ArithmeticException | NullPointerException e) {
            return -cell.value;
        }
        return cell.value;
    }

    /** The invariant load and division may not run when the loop does not. */
    static int zeroTrips(Cell cell, int trips) {
        int sum = 0;
        for (int i = 0; i < trips; i++) {
            sum += cell.value + 1000 / trips;
        }
        return sum;
    }

    static int acrossMerge(Cell a, Cell b, int i) {
        Cell fresh = new Cell();
        Cell chosen = i % 3 == 0 ? fresh : i % 3 == 1 ? a : b;
        a.value = 1;
        chosen.value = 20;
        return fresh.value * 100 + a.value;
    }

    public static void main(String[] args) {
        SubCell shared = new SubCell();
        Cell other = new Cell();
        shared.next = shared;
        int[] first = new int[6];
        int[] second = new int[6];
        String[] strings = new String[1];
        long[] sums = new long[9];
        for (int i = 0; i < 9000; i++) {
            boolean same = i > 7000 && i % 2 == 0;
            Cell cell = same ? shared : other;
            int[] results = {
                twoNames(cell, shared, i), twoArrays(first, same ? first : second, i % 6, i % 5),
                covariant(same ? strings : new Object[1], strings, i / 2), loopWithRareStore(cell, shared, i % 20),
                acrossBulkWrites(second, i), acrossThrow(i % 50 == 1 ? other : shared, i % 61), zeroTrips(i % 4 == 0 ? null : cell, i % 4),
                acrossMerge(cell, shared, i), new Leaky(i).seen,
            };
            for (int k = 0; k < sums.length; k++) {
                sums[k] = sums[k] * 31 + results[k];
            }
        }
        System.out.println(Arrays.toString(sums));
    }
}
