final class Strips {
    public static int upwardLong(int n) {
        int hash = 1;
        for (int i = 0; i < n; i++) {
            hash = hash > 9 ? hash % 7 * 31 + i : hash * hash * i + 3;
        }
        return hash;
    }

    public static void vectorLong(int[] a) {
        for (int i = a.length - 1; i >= 0; i--) {
            a[i] = 7;
        }
    }

    public static long wideLong(long n) {
        long hash = 1;
        for (long i = 0; i < n; i++) {
            hash = hash * hash + i;
        }
        return hash;
    }

    /** Its limits show that it is short. */
    public static void bounded(Samples.Point p, Object o) {
        for (int i = 0; i < 1000; i++) {
            Samples.sink = o;
            Samples.sink = p;
        }
    }

    /** One iteration may take any time, so each polls. */
    public static void kernel(int[] from, int[] to, int n) {
        for (int i = 0; i < n; i++) {
            System.arraycopy(from, 0, to, 0, from.length);
        }
    }
}
