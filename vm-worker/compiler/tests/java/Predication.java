final class Predication {
    public static void wholeArray(Object[] a) {
        for (int i = 0; i < a.length; i++) {
            Samples.sink = a[i];
            Samples.opaque();
        }
    }

    public static void downward(int[] a, int from, int offset) {
        for (int i = from; i >= 0; i--) {
            a[i + offset] = i;
            Samples.opaque();
        }
    }
}
