// flags: --add-exports=java.base/jdk.internal.access=ALL-UNNAMED --add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;

/** What reflection and method handle lookups answer at their edges, word for word. */
public class ReflectionErrors {
    interface Action {
        Object run() throws Throwable;
    }

    interface Greeter {
        default String greet() { return "default"; }
        String name();
    }

    abstract static class Base implements Greeter {
        abstract int size();
    }

    static class Derived extends Base {
        static final long BIG = 1L << 40;

        @Override public String name() { return "derived"; }
        @Override public String greet() { return "own"; }
        @Override int size() { return 3; }

        static Object superSize() throws ReflectiveOperationException {
            return MethodHandles.privateLookupIn(Derived.class, MethodHandles.lookup())
                    .findSpecial(Base.class, "size", methodType(int.class), Derived.class);
        }
    }

    static void show(String label, Action action) {
        try {
            System.out.println(label + ": " + action.run());
        } catch (Throwable e) {
            Throwable cause = e.getCause();
            System.out.println(label + ": " + e.toString().split(" @")[0] + (cause == null ? "" : " from " + cause.getClass().getName()));
        }
    }

    static void arrays() {
        Object[] values = {true, (byte) -2, 'c', (short) -4, -5, 1L << 40, 7.5f, 8.25, "text", null};
        for (Class<?> type : List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class,
                float.class, double.class, String.class)) {
            Object array = Array.newInstance(type, 1);
            for (Object value : values) {
                show(type + " <- " + value, () -> {
                    Array.set(array, 0, value);
                    return Array.get(array, 0);
                });
            }
            show(type + " as double", () -> Array.getDouble(array, 0));
            show(type + " as short", () -> Array.getShort(array, 0));
            show(type + " from byte", () -> {
                Array.setByte(array, 0, (byte) -9);
                return Array.get(array, 0);
            });
            show(type + " beyond", () -> Array.get(array, 1));
        }
        show("no array", () -> Array.getLength("text"));
        show("of void", () -> Array.newInstance(void.class, 1));
        show("negative", () -> Array.newInstance(int.class, 2, -3));
        show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        show("too deep", () -> Array.newInstance(int[].class, new int[255]));
    }

    static void lookups() {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        for (String name : List.of("greet", "name", "toString")) {
            for (Class<?> type : List.of(Greeter.class, Base.class, Derived.class)) {
                show(type.getName() + "." + name, () -> {
                    MethodHandle handle = lookup.findVirtual(type, name, methodType(String.class));
                    return lookup.revealDirect(handle) + " " + ((String) handle.invoke(new Derived())).split("@")[0];
                });
            }
        }
        show("abstract super call", Derived::superSize);
        show("not static", () -> lookup.findStatic(Derived.class, "size", methodType(int.class)));
        show("missing", () -> lookup.findVirtual(Derived.class, "size", methodType(long.class)));
        show("static field", () -> lookup.findGetter(Derived.class, "BIG", long.class));
        show("final field", () -> lookup.findStaticSetter(Derived.class, "BIG", long.class));
        show("array clone", () -> lookup.findVirtual(int[].class, "clone", methodType(Object.class)));
        show("invoke by reflection", () -> MethodHandle.class.getMethod("invokeExact", Object[].class)
                .invoke(MethodHandles.zero(int.class), (Object) new Object[0]));
    }

    static void calls() {
        Object[] millions = new Object[9_000_000];
        Arrays.fill(millions, "");
        show("millions of arguments", () -> Derived.class.getMethod("name").invoke(new Derived(), millions));
    }

    /** Through reflection, since javac is not shown the library's internal packages. */
    static void constantPool() throws ReflectiveOperationException {
        Object access = Class.forName("jdk.internal.access.SharedSecrets").getMethod("getJavaLangAccess").invoke(null);
        Object pool = Class.forName("jdk.internal.access.JavaLangAccess").getMethod("getConstantPool", Class.class)
                .invoke(access, Derived.class);
        int size = (int) pool.getClass().getMethod("getSize").invoke(pool);
        for (String reader : List.of("getClassAt", "getMethodAt", "getLongAt", "getStringAt", "getUTF8At",
                "getMemberRefInfoAt", "getNameAndTypeRefInfoAt", "getClassRefIndexAt")) {
            Method method = pool.getClass().getMethod(reader, int.class);
            TreeSet<String> answers = new TreeSet<>();
            for (int index = 0; index <= size; index++) {
                try {
                    answers.add(Arrays.deepToString(new Object[] {method.invoke(pool, index)}));
                } catch (ReflectiveOperationException e) {
                    answers.add(e.getCause().toString());
                }
            }
            System.out.println(reader + " " + answers);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        arrays();
        lookups();
        constantPool();
        calls();
    }
}
