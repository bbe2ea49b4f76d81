final class Guards {
    /** The test is folded into one of {@code a}, and still protects the division. */
    public static int division(int a, int x, long n) {
        int sum = 0;
        for (long i = 0; i != n; i++) {
            int d = a ^ 5;
            if (d != 0) {
                sum += x / d;
            }
        }
        return sum;
    }

    /** The null check is outside the loop, and the type test inside. */
    public static int cast(Object o, long n) {
        int sum = o.getClass() == String.class ? 1 : 0;
        for (long i = 0; i != n; i++) {
            if (o instanceof Samples.Point p) {
                sum += p.x;
            }
        }
        return sum;
    }

    /** Two tests stand in for the range check. */
    public static int element(int[] a, int k, long n) {
        int sum = 0;
        for (long i = 0; i != n; i++) {
            if (k >= 0 && k < a.length) {
                sum += a[k];
            }
        }
        return sum;
    }

    /** The load of {@code next} gives way to {@code o}, which is a point only under the test. */
    public static int forwarded(Samples.Point holder, Object o, long n) {
        int sum = o.getClass() == String.class ? 1 : 0;
        for (long i = 0; i != n; i++) {
            if (o instanceof Samples.Point p) {
                holder.next = p;
                sum += holder.next.y;
            }
        }
        return sum;
    }

    /** No one check protects the last load until both have moved. */
    public static int checkedOnBothWays(Samples.Point p, long n) {
        int sum = 0;
        for (long i = 0; i != n; i++) {
            if (sum > 5) {
                sum ^= p.x;
            } else {
                sum += p.x;
            }
            sum += p.y;
        }
        return sum;
    }
}
