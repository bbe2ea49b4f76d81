final class Predication {
    public static void wholeArray(Object[] a) {
        for (int i = 0; i < a.length; i++) {
            Samples.sink = a[i];
            Samples.opaque();
        }
    }

    /** The checks of a memory segment: bounds and alignment of a long offset. */
    public static void segment(long address, long size, long count) {
        for (long i = 0; i < count; i++) {
            java.util.Objects.checkIndex(4 * i, size);
            if (((address + 4 * i) & 3) != 0) {
                Samples.never();
            }
            Samples.opaque();
        }
    }

    public static void mixedCounter(int[] a, long count) {
        for (int i = 0; i < count; i++) {
            a[i] = i;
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
