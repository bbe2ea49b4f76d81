import java.lang.reflect.Array;

/** The text of the exceptions that the VM itself raises. */
public class ExceptionMessages {
    static void show(Runnable action) {
        try {
            action.run();
            System.out.println("nothing thrown");
        } catch (RuntimeException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) {
        int zero = args.length;
        int[] ints = new int[3];
        Object[] strings = new String[2];
        Object text = "text";
        Object own = new ExceptionMessages();
        show(() -> ints[0] = 1 / zero);
        show(() -> ints[0] = (int) (1L % zero));
        show(() -> ints[3]++);
        show(() -> strings[zero - 1] = null);
        show(() -> strings[0] = 5);
        show(() -> strings[0] = new long[zero - 4]);
        show(() -> strings[0] = new long[0][zero - 2]);
        show(() -> ((Integer) text).intValue());
        show(() -> ((Runnable) own).run());
        show(() -> ((long[]) (Object) ints).clone());
        show(() -> System.arraycopy(ints, 2, ints, 0, 2));
        show(() -> System.arraycopy(ints, 0, ints, -1, 2));
        show(() -> System.arraycopy(strings, 0, strings, 0, -1));
        show(() -> System.arraycopy(ints, 0, new long[3], 0, 1));
        show(() -> System.arraycopy(ints, 0, strings, 0, 1));
        show(() -> System.arraycopy(text, 0, ints, 0, 1));
        show(() -> Array.getLength(text));
        show(() -> Array.set(ints, 0, text));
        show(own::notify);
    }
}
