final class Merges {
    public static int eitherOfTwo(int a) {
        Samples.Point p = a > 0 ? new Samples.Point(a, 1) : new Samples.Point(2, a);
        if (a == 7) {
            Samples.never();
        }
        return p.sum();
    }

    public static int replacedInALoop(int n) {
        Samples.Point p = new Samples.Point(0, 1);
        while (p.x < n) {
            p = new Samples.Point(p.y, p.sum());
        }
        return p.x;
    }

    public static int keptForItsAlias(int a) {
        Samples.Point first = new Samples.Point(a, 1);
        Samples.Point second = a > 0 ? first : new Samples.Point(2, a);
        second.x++;
        return first.x;
    }

    public static long boxedInALoop(long n) {
        Long total = n;
        while (total > 1) {
            total /= 3;
        }
        return total;
    }
}
