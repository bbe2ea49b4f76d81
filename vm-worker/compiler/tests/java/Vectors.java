final class Vectors {
    public static int sum(Samples.Point p) {
        int sum = 0;
        for (int i = 0; i < p.values.length; i++) {
            sum += p.values[i];
        }
        return sum;
    }

    /** The vector loop makes no iteration if the arrays are the same. */
    public static void shifted(int[] to, int[] from, int count) {
        for (int i = 0; i < count; i++) {
            to[i + 1] = from[i] * 3;
        }
    }
}
