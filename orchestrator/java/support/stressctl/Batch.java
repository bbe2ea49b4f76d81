package stressctl;

import java.lang.reflect.InvocationTargetException;

/** Runs the main methods of a hunt's programs in one VM, until one throws: {@code Batch CLASS...}. */
public final class Batch {
    private Batch() {}

    public static void main(String[] classes) throws Throwable {
        for (String name : classes) {
            try {
                Class.forName(name).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
            } catch (InvocationTargetException wrapped) {
                throw wrapped.getCause();
            }
        }
    }
}
