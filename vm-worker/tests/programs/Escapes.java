import java.util.List;

/** Objects that stay local until a rare path publishes them, with their fields, identity and locks as they should be. */
public class Escapes {
    static final int CALM = 15_000;

    static class Point {
        int x;
        double y;
        Point partner;

        Point(int x, double y) {
            this.x = x;
            this.y = y;
        }

        Point plus(Point other) { return new Point(x + other.x, y + other.y); }
    }

    static Point published = new Point(0, 0);

    static long neverEscapes(int i) {
        Point sum = new Point(0, 0);
        for (int k = 0; k < 3; k++) {
            sum = sum.plus(new Point(i, k));
        }
        long[] pair = {sum.x, (long) sum.y};
        return pair[0] + pair[1] + pair.length + new Point(1, 1).hashCode() * 0L;
    }

    static long cycleEscapesLate(int i) {
        Point a = new Point(i, 0.5);
        Point b = new Point(-i, 1.5);
        a.partner = b;
        b.partner = a;
        if (i > CALM) {
            published = b;
            published.partner.x += 1000;
        }
        return a.x + (published.partner == a ? 1 : 0) + (b.partner.partner == b ? 2 : 0);
    }

    static long lockedEscapesLate(int i) {
        Point point = new Point(i, i);
        synchronized (point) {
            point.x++;
            if (i > CALM) {
                published = point;
                published.notify();
            }
        }
        return point.x + (Thread.holdsLock(published) ? 1 : 0);
    }

    static long arrayEscapesByThrow(int i) {
        byte[] bytes = new byte[3];
        try {
            bytes[0] = (byte) i;
            bytes[i > CALM ? i & 3 : 1] = -2;
            bytes[2]++;
        } catch (ArrayIndexOutOfBoundsException e) {
            return java.util.Arrays.hashCode(bytes);
        }
        return bytes[0] + bytes[1] + bytes[2];
    }

    static long identities(int i) {
        Point first = new Point(i, 0);
        Point second = i % 3 == 0 ? first : new Point(i, 0);
        second.x++;
        Integer boxed = i % 256;
        Integer again = i % 256;
        long sum = first.x + (first == second ? 10 : 20) + (boxed == again ? 100 : 200);
        for (int value : List.of(i, 2)) {
            sum += value;
        }
        return sum;
    }

    public static void main(String[] args) {
        long local = 0;
        long late = 0;
        for (int i = 0; i < CALM + 500; i++) {
            local = local * 31 + neverEscapes(i) + identities(i);
            late = (late * 31 + cycleEscapesLate(i)) * 31 + lockedEscapesLate(i) + arrayEscapesByThrow(i);
        }
        System.out.println(local + " " + late + " " + published.x + " " + published.y);
    }
}
