final class Escape {
    public static int replaced(int a, int b) {
        return new Samples.Point(a, b).sum();
    }

    public static int unlocked(int a) {
        Samples.Point p = new Samples.Point(a, 0);
        p.shift();
        return p.x;
    }

    public static int describedToAnExit(int a) {
        Samples.Point p = new Samples.Point(a, 2);
        p.next = new Samples.Point(3, a);
        if (a < 0) {
            Samples.never();
        }
        return p.next.y;
    }

    public static int changedInALoop(long n) {
        Samples.Point p = new Samples.Point(0, 0);
        while (p.x < n) {
            p.x += 2;
        }
        return p.x;
    }

    public static int unboxed(int a) {
        Integer box = a + 1;
        return box * 2;
    }

    public static boolean compared(int a, Object other) {
        return new Samples.Point(a, a) == other;
    }

    public static void keptLocked(Samples.Point p) {
        p.shift();
        p.shiftTwice();
    }

    public static void escapes(int a) {
        Samples.sink = new Samples.Point(a, a);
    }
}
