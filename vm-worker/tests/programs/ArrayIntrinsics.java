import java.lang.reflect.Array;
import java.util.Arrays;

/** Copying, cloning, filling and comparing arrays, at every short length and alignment and with bad arguments. */
public class ArrayIntrinsics {
    static final int[] POSITIONS = {0, 1, 3, 8, 19, 20, 21, -1, Integer.MAX_VALUE};

    static int overlapping(int from, int to, int length) {
        byte[] bytes = new byte[20];
        char[] chars = new char[20];
        long[] longs = new long[20];
        Integer[] boxes = new Integer[20];
        for (int i = 0; i < 20; i++) {
            longs[i] = boxes[i] = (int) (chars[i] = (char) (bytes[i] = (byte) i));
        }
        try {
            System.arraycopy(bytes, from, bytes, to, length);
            System.arraycopy(chars, to, chars, from, length);
            System.arraycopy(longs, from, longs, to, length);
            System.arraycopy(boxes, from, boxes, to, length);
        } catch (ArrayIndexOutOfBoundsException e) {
            return -Arrays.hashCode(bytes);
        }
        return Arrays.hashCode(bytes) + Arrays.hashCode(chars) * 3 + Arrays.hashCode(longs) * 5 + Arrays.hashCode(boxes) * 7;
    }

    static int untyped(Object source, Object target, int length) {
        try {
            System.arraycopy(source, 0, target, 0, length);
            return 1;
        } catch (ArrayStoreException e) {
            return 2;
        } catch (NullPointerException e) {
            return 3;
        } catch (IndexOutOfBoundsException e) {
            return 4;
        }
    }

    /** The elements before the one that does not fit are copied. */
    static int partial(int misfit) {
        Object[] source = {"a", null, "c", "d"};
        source[misfit % 4] = misfit % 5 == 0 ? "fits" : (Object) misfit;
        String[] target = {"w", "x", "y", "z"};
        return untyped(source, target, 4) + Arrays.hashCode(target);
    }

    static int copies(int length) {
        short[] shorts = new short[length];
        Arrays.fill(shorts, length / 3, length, (short) -length);
        short[] clone = shorts.clone();
        short[] longer = Arrays.copyOf(shorts, length + 3);
        if (length > 0) {
            clone[length * 7 / 8]++;
        }
        Object[] names = Arrays.copyOfRange(new Object[] {"a", "b"}, length % 3, 4, String[].class);
        Object made = Array.newInstance(length % 2 == 0 ? float.class : names.getClass(), length);
        return Arrays.mismatch(shorts, clone) * 31 + Arrays.compare(shorts, longer) + longer[length + 2] + longer[length / 2]
                + (Arrays.equals(shorts, clone) ? 1000 : 0) + Arrays.hashCode(names) + names.clone().getClass().getName().length()
                + Array.getLength(made) + (made.getClass().getComponentType().isPrimitive() ? 1 : 0)
                + (Object[].class.isInstance(made) ? 2 : 0) + (Object[][].class.isAssignableFrom(made.getClass()) ? 4 : 0);
    }

    public static void main(String[] args) {
        Object[] kinds = {new int[2], new float[2], new byte[2], new boolean[2], new String[2], new Object[2], new int[2][], "text", null};
        int[] sums = new int[4];
        for (int i = 0; i < 3 * 729; i++) {
            sums[0] = sums[0] * 31 + overlapping(POSITIONS[i % 9], POSITIONS[i / 9 % 9], POSITIONS[i / 81 % 9]);
            sums[1] = sums[1] * 31 + untyped(kinds[i % 9], kinds[i / 9 % 9], i / 81 % 5 - 1);
            sums[2] = sums[2] * 31 + partial(i);
            sums[3] = sums[3] * 31 + copies(i % 70);
        }
        System.out.println(Arrays.toString(sums));
        System.out.println(Arrays.equals(new double[] {Double.NaN}, new double[] {0.0 / 0.0}) + " " + Arrays.equals(new float[] {0f}, new float[] {-0f}));
    }
}
