import java.io.InputStream;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.util.function.IntUnaryOperator;

/** Hidden classes: their names, class data, nests, trusted finals and absence from stack traces. */
public class HiddenClasses {
    private static int secret = 1000;
    static int initialized;

    static class Template implements IntUnaryOperator {
        static final int FACTOR = factor();
        final int offset = FACTOR * 2;

        static int factor() {
            initialized++;
            try {
                return MethodHandles.classData(MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, int.class);
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }

        @Override
        public int applyAsInt(int value) {
            return value < 0 ? callers() : value * FACTOR + new Template().offset + secret;
        }
    }

    static int callers() {
        return new Throwable().getStackTrace().length;
    }

    static IntUnaryOperator create(Lookup hidden) throws ReflectiveOperationException {
        return (IntUnaryOperator) hidden.lookupClass().getDeclaredConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes;
        try (InputStream in = HiddenClasses.class.getResourceAsStream("HiddenClasses$Template.class")) {
            bytes = in.readAllBytes();
        }
        Lookup lookup = MethodHandles.lookup();
        for (int factor = 1; factor <= 5; factor++) {
            Lookup hidden = lookup.defineHiddenClassWithClassData(bytes, factor, factor % 2 == 0, ClassOption.NESTMATE);
            int initializedAtDefinition = initialized;
            IntUnaryOperator operator = create(hidden);
            int value = 0;
            for (int i = 0; i < 3000; i++) {
                value = operator.applyAsInt(value & 0xFFFF);
            }
            System.out.println(value + " " + initializedAtDefinition + " frames " + operator.applyAsInt(-1));
        }

        Lookup outsider = lookup.defineHiddenClassWithClassData(bytes, 1, true, ClassOption.STRONG);
        Class<?> type = outsider.lookupClass();
        System.out.println(type.isHidden() + " " + type.getName().startsWith("HiddenClasses$Template/") + " " + type.getCanonicalName()
                + " " + (type.getNestHost() == type) + " " + type.arrayType().isHidden());
        try {
            System.out.println(create(outsider).applyAsInt(1));
        } catch (IllegalAccessError e) {
            System.out.println("not a nestmate");
        }
        try {
            System.out.println(Class.forName(type.getName()));
        } catch (ClassNotFoundException e) {
            System.out.println("not found by name");
        }
        try {
            java.lang.reflect.Field offset = type.getDeclaredField("offset");
            offset.setAccessible(true);
            offset.set(create(outsider), 1);
        } catch (IllegalAccessException e) {
            System.out.println("final stays final");
        }
    }
}
