final class Sinking {
    static Object kept;

    public static int escapesOnOneSide(int a) {
        Samples.Point p = new Samples.Point(a, 1);
        if (a > 0) {
            p.y = 2;
            kept = p;
            return p.x;
        }
        return p.sum();
    }

    public static int keptForItsUseAfterTheMerge(int a) {
        Samples.Point p = new Samples.Point(a, 1);
        if (a > 0) {
            kept = p;
        }
        p.x++;
        return a;
    }

    public static int heldByAnArray(int a) {
        Object[] holder = {new Samples.Point(a, 1), null};
        if (a > 0) {
            kept = holder;
        }
        return a;
    }
}
