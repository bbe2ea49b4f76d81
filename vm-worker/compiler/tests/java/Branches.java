final class Branches {
    public static int pruned(int x) {
        if (x < 0) {
            Samples.never();
        }
        return x;
    }

    public static int threaded(Samples.Point p, int limit) {
        return isInside(p, limit) ? p.y : -1;
    }

    private static boolean isInside(Samples.Point p, int limit) {
        return p != null && p.x < limit;
    }

    public static int conditionalMove(int a, int b) {
        return a < b ? a + 1 : b;
    }
}
