/** Has C code break the rule of JNI that the argument names. */
public class Misuse {
    static int shared;
    int own;

    static native void commit(String mistake, Misuse instance, int[] numbers);

    static void quiet() {}

    static void raise() {
        throw new IllegalStateException();
    }

    public static void main(String[] arguments) {
        System.loadLibrary("misuse");
        for (String mistake : arguments) {
            commit(mistake, new Misuse(), new int[4]);
        }
        System.out.println("survived");
    }
}
