import java.util.ArrayList;
import java.util.List;

/** Virtual, interface, default, private, super and bridge calls, from sites that see one, two and many receivers. */
public class Dispatch {
    interface Named {
        default int rank() { return secret() + 1; }
        private int secret() { return 10; }
        static int shared() { return 1000; }
    }

    interface Left extends Named {
        @Override default int rank() { return Named.super.rank() + 100; }
    }

    interface Right extends Named {
        int side();
    }

    interface Source<T> {
        T get();
    }

    /** Inherits {@code side} without implementing it. */
    abstract static class Shape implements Right {
        final int seenByConstructor = corners();
        abstract int corners();
        int describe() { return corners() * 7 + side() + hidden(); }
        private int hidden() { return 3; }
    }

    static class Triangle extends Shape implements Left {
        int count = 3;
        @Override int corners() { return count; }
        @Override public int side() { return 1; }
        int hidden() { return -50; }
    }

    static class Square extends Shape implements Source<Integer> {
        @Override int corners() { return 4; }
        @Override public int side() { return 2; }
        @Override public Integer get() { return 44; }
    }

    static class Rhombus extends Square {
        @Override public int rank() { return super.rank() * 2; }
        @Override int describe() { return super.describe() + 500; }
    }

    static final class Kite extends Rhombus implements Left {
        @Override public Integer get() { return super.get() + Left.super.rank(); }
        @Override public int hashCode() { return 77; }
        @Override public boolean equals(Object other) { return other instanceof Kite; }
    }

    /** Supplies an interface's method to a subclass without knowing the interface. */
    static class Unrelated {
        public int side() { return 9; }
    }

    static class Adopted extends Unrelated implements Right {}

    enum Turn implements Right {
        CLOCKWISE { @Override public int side() { return 5; } },
        BACK { @Override public int side() { return 6; } @Override public int rank() { return ordinal(); } },
    }

    static int monomorphic(Shape shape) { return shape.describe() + shape.rank(); }
    static int bimorphic(Shape shape) { return shape.describe() - shape.rank(); }
    static int megamorphic(Shape shape) { return shape.describe() * shape.rank() + shape.seenByConstructor; }

    static int throughInterface(Right right) {
        int bridged = right instanceof Source<?> source ? source.get().hashCode() : 0;
        return right.side() * 31 + right.rank() + bridged + (right.equals(new Kite()) ? right.hashCode() : Named.shared());
    }

    public static void main(String[] args) {
        Shape[] shapes = {new Triangle(), new Square(), new Rhombus(), new Kite()};
        List<Right> rights = new ArrayList<>(List.of(shapes));
        rights.addAll(List.of(new Adopted(), Turn.CLOCKWISE, Turn.BACK, () -> 8));
        long classes = 0;
        long interfaces = 0;
        for (int i = 0; i < 12_000; i++) {
            classes = classes * 31 + monomorphic(shapes[0]) + bimorphic(shapes[i & 1]) + megamorphic(shapes[i & 3]);
            interfaces = interfaces * 31 + throughInterface(rights.get(i & 7));
        }
        System.out.println(classes + " " + interfaces);
        for (Shape shape : shapes) {
            System.out.println(shape.getClass().getSimpleName() + " " + monomorphic(shape) + " " + bimorphic(shape) + " " + megamorphic(shape));
        }
        for (Right right : rights) {
            System.out.println(throughInterface(right));
        }
    }
}
