final class Folding {
    private static final int SIZE = Integer.getInteger("size");

    public static int staticFinal(int x) {
        return (x + 1) + SIZE - 3;
    }

    public static int repeatedChecks(int[] a, int i) {
        return a[i] + a[i] + a.length;
    }

    public static int maskedIndex(int i) {
        int[] table = new int[256];
        Samples.sink = table;
        return table[i & 255];
    }

    public static int castAfterTest(Object o) {
        return o instanceof Samples.Point ? ((Samples.Point) o).x : 0;
    }

    public static boolean notANumber(double a, double b) {
        return !(a < b);
    }
}
