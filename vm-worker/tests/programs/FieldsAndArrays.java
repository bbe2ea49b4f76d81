import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;

/** Loads and stores of every width, array creation, and the subtype tests behind casts and array stores. */
public class FieldsAndArrays {
    static class Base {
        byte small;
        long large;
        volatile short shared;
        Object link;
        int shadowed = 1;
    }

    static class Derived extends Base implements Cloneable {
        static byte staticByte;
        static char staticChar;
        static volatile long staticLong;
        static float staticFloat;
        boolean flag;
        char letter;
        float single;
        volatile double precise;
        int shadowed = 2;

        Derived copy() throws CloneNotSupportedException {
            return (Derived) clone();
        }
    }

    static class Depth1 extends Derived {}
    static class Depth2 extends Depth1 implements RandomAccess {}
    static class Depth3 extends Depth2 {}
    static class Depth4 extends Depth3 {}
    static class Depth5 extends Depth4 {}
    static class Depth6 extends Depth5 {}
    static class Depth7 extends Depth6 {}
    static class Depth8 extends Depth7 {}

    static long fields(int value) throws CloneNotSupportedException {
        Derived object = new Derived();
        object.link = object;
        object.large = -1L * value << 20;
        object.letter = Derived.staticChar -= (char) value;
        object.shared = (short) (value * 99);
        object.small = Derived.staticByte += (byte) value;
        object.flag = value % 3 == 0;
        object.single = Derived.staticFloat += 0.5f;
        object.precise = Derived.staticLong += value;
        ((Base) object).shadowed += value;
        Derived copy = object.copy();
        return copy.small + copy.large + copy.shared + copy.letter + (copy.flag ? 5 : 6) + (long) (copy.single + copy.precise)
                + copy.shadowed * 1000 + ((Base) copy).shadowed + (copy.link == object ? 7 : 8);
    }

    static long elements(int value) {
        int length = value % 9 + 2;
        int at = value % length;
        boolean[] flags = new boolean[length];
        byte[] bytes = new byte[length];
        char[] chars = new char[length];
        short[] shorts = new short[length];
        long[] longs = new long[length];
        float[] floats = new float[length];
        double[] doubles = new double[length];
        flags[at] ^= true;
        bytes[at] -= (byte) value;
        chars[at] -= (char) value;
        shorts[at] -= (short) (value * 17);
        doubles[at] = floats[at] = longs[at]-- * value + --longs[at];
        return (flags[1] ? 1 : 0) + bytes[at] + bytes[0] + chars[at] + chars[1] + shorts[at] + shorts[0] + longs[1]
                + (long) (floats[at] * doubles[0]);
    }

    static int dimensions(int outer, int inner) {
        try {
            long[][][] cube = new long[outer][inner][2];
            String[][][] ragged = new String[2][outer][];
            return outer == 0 || inner == 0 ? cube.length : cube[outer - 1][inner - 1].length + (ragged[1][0] == null ? 10 : 20);
        } catch (NegativeArraySizeException e) {
            return -1;
        }
    }

    static int typeMask(Object o) {
        boolean[] tests = {
            o instanceof Base, o instanceof Depth3, o instanceof Depth7, o instanceof Depth8, o instanceof RandomAccess,
            o instanceof Cloneable, o instanceof Serializable, o instanceof Object[], o instanceof Base[],
            o instanceof RandomAccess[], o instanceof int[], o instanceof Object[][], o instanceof Cloneable[],
            o instanceof CharSequence, o instanceof Comparable<?>[][], o instanceof byte[],
        };
        int mask = 0;
        for (boolean test : tests) {
            mask = mask << 1 | (test ? 1 : 0);
        }
        return mask;
    }

    static int storeAndCast(Object[] array, Object value) {
        int outcome = 0;
        try {
            array[0] = value;
            outcome = 1;
            RandomAccess marked = (RandomAccess) value;
            outcome = 2;
            return (Depth7) marked == null ? 3 : 4;
        } catch (ArrayStoreException | ClassCastException e) {
            return e instanceof ArrayStoreException ? -1 : outcome;
        }
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        Object[] samples = {
            null, new Object(), "text", new Base(), new Depth2(), new Depth7(), new Depth8(), List.of(), new int[0],
            new boolean[0], new int[0][], new Depth8[0], new Base[0][], new String[0][], new RandomAccess[0],
        };
        Object[][] targets = {new Object[1], new Base[1], new Depth8[1], new RandomAccess[1], new Object[1][], new Cloneable[1], new int[1][]};
        long[] sums = new long[5];
        for (int i = 0; i < 4000; i++) {
            Object sample = samples[i % samples.length];
            long[] results = {fields(i), elements(i), dimensions(i % 4 - 1, i % 5 - 1), typeMask(sample), storeAndCast(targets[i % 7], sample)};
            for (int k = 0; k < sums.length; k++) {
                sums[k] = sums[k] * 31 + results[k];
            }
        }
        System.out.println(Arrays.toString(sums));
        for (Object sample : samples) {
            System.out.println((sample == null ? "null" : sample.getClass().getName()) + " " + Integer.toBinaryString(typeMask(sample)));
        }
    }
}
