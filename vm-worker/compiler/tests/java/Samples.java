/** What the samples share. */
final class Samples {
    static Object sink;

    private Samples() {}

    /** The profile says that a way which begins with this call is never taken. */
    static native void never();

    /** A call that cannot be inlined. */
    static native void opaque();

    interface Shape {
        int area();
    }

    static final class Square implements Shape {
        int side;

        @Override
        public int area() {
            return side * side;
        }
    }

    static final class Circle implements Shape {
        @Override
        public int area() {
            return 3;
        }
    }

    static final class Dot implements Shape {
        @Override
        public int area() {
            return 0;
        }
    }

    static final class Line implements Shape {
        int length;

        @Override
        public int area() {
            return Math.abs(length);
        }
    }

    static class Point {
        int x;
        int y;
        volatile int flag;
        int[] values;
        Point next;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }

        int sum() {
            return x + y;
        }

        synchronized void shift() {
            x++;
        }

        synchronized void shiftTwice() {
            shift();
            shift();
        }
    }
}
