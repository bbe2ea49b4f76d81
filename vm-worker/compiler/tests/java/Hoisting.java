final class Hoisting {
    public static long constantObject(long n) {
        long sum = 0;
        for (long i = 0; i != n; i++) {
            Samples.sink = null;
            sum += i;
        }
        return sum;
    }

    public static long invariant(Samples.Point p, long n) {
        long sum = 0;
        for (long i = 0; i != n; i++) {
            sum += p.x * p.next.y;
        }
        return sum;
    }

    public static void written(Samples.Point p, Samples.Point q, long n) {
        for (long i = 0; i != n; i++) {
            q.x += p.x;
        }
    }

    public static void carried(Samples.Point p, long n) {
        for (long i = 0; i != n; i++) {
            p.x *= 3;
        }
    }

    public static void staysBehindItsTest(Samples.Point p, int[] out, long n) {
        for (long i = 0; i != n; i++) {
            if (p != null) {
                out[0] = p.x;
            }
        }
    }
}
