import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.IntBinaryOperator;

/** Reflective queries, calls with their conversions and errors, arrays, proxies and serialization. */
public class Reflection {
    @SuppressWarnings("serial")
    static class Account<T extends Comparable<T>> implements Serializable {
        static final int LIMIT = 9;
        protected Map<String, ? extends List<T>> history;
        transient volatile short cache = 3;
        private final long id;

        Account(long id) { this.id = id; }

        double total(byte a, char b, long c, float d, String... rest) throws IOException {
            if (a < 0) {
                throw new IOException("negative");
            }
            return id + a + b + c + d + rest.length;
        }

        static synchronized <U extends Number> char initial(U[] values) { return 'x'; }
    }

    abstract static class Abstract {}

    static void attempt(String title, Callable<?> action) {
        try {
            Object result = action.call();
            System.out.println(title + ": " + result + (result == null ? "" : " as " + result.getClass().getSimpleName()));
        } catch (Exception e) {
            System.out.println(title + ": " + e.getClass().getSimpleName() + (e.getCause() == null ? "" : " of " + e.getCause()));
        }
    }

    static void queries() throws ReflectiveOperationException {
        for (Member[] members : List.<Member[]>of(Account.class.getDeclaredFields(), Account.class.getDeclaredMethods(),
                Account.class.getDeclaredConstructors())) {
            Arrays.stream(members).map(Object::toString).sorted().forEach(System.out::println);
        }
        System.out.println(Account.class.toGenericString() + " " + Account.class.getDeclaredField("history").getGenericType());
        System.out.println(Account.class.getDeclaredMethod("initial", Number[].class).toGenericString());
        class Local {}
        for (Class<?> type : List.of(Local.class, new Object() {}.getClass(), Map.Entry.class, Account[][].class, int.class, void.class)) {
            System.out.println(String.join(" | ", type.getName(), type.getSimpleName(), type.getCanonicalName(),
                    Modifier.toString(type.getModifiers()), String.valueOf(type.getSuperclass()), Arrays.toString(type.getInterfaces()),
                    String.valueOf(type.getDeclaringClass()), String.valueOf(type.getEnclosingMethod())));
        }
    }

    static void calls() throws ReflectiveOperationException {
        Account<?> account = Account.class.getDeclaredConstructor(long.class).newInstance(7);
        Method total = Account.class.getDeclaredMethod("total", byte.class, char.class, long.class, float.class, String[].class);
        String[] none = {};
        attempt("widening", () -> total.invoke(account, (byte) 1, 'a', 'b', 5L, none));
        attempt("narrowing", () -> total.invoke(account, 1, 'a', 1L, 1f, none));
        attempt("null for a primitive", () -> total.invoke(account, null, 'a', 1L, 1f, none));
        attempt("too few", () -> total.invoke(account));
        attempt("wrong receiver", () -> total.invoke("text", (byte) 1, 'a', 1L, 1f, none));
        attempt("no receiver", () -> total.invoke(null, (byte) 1, 'a', 1L, 1f, none));
        attempt("throwing", () -> total.invoke(account, (byte) -1, 'a', 1L, 1f, none));
        attempt("static", () -> Account.class.getDeclaredMethod("initial", Number[].class).invoke(null, (Object) null));
        attempt("virtual", () -> CharSequence.class.getMethod("isEmpty").invoke(""));
        attempt("abstract", () -> Abstract.class.getDeclaredConstructor().newInstance());
        attempt("closed module", () -> String.class.getDeclaredField("value").trySetAccessible());
        Field id = Account.class.getDeclaredField("id");
        attempt("final field", () -> { id.set(account, 1); return null; });
        id.setAccessible(true);
        double sum = 0;
        for (int i = 0; i < 2000; i++) {
            id.setInt(account, i);
            sum += (Double) total.invoke(account, (byte) (i & 63), (char) i, i, 0.5f, none) + id.getDouble(account);
        }
        System.out.println(sum + " " + Account.class.getDeclaredField("LIMIT").get(null));
    }

    static void arrays() {
        Object grid = Array.newInstance(long.class, 2, 3);
        Object row = Array.get(grid, 1);
        Array.setChar(row, 0, 'A');
        Array.set(row, 2, (short) -4);
        System.out.println(Arrays.deepToString((Object[]) grid) + " " + Array.getFloat(row, 2));
        attempt("narrow element", () -> Array.getInt(row, 0));
        attempt("past the end", () -> Array.get(row, 3));
        attempt("void array", () -> Array.newInstance(void.class, 1));
        attempt("negative length", () -> Array.newInstance(String.class, -1));
    }

    public static void main(String[] args) throws Exception {
        queries();
        calls();
        arrays();
        Object proxy = Proxy.newProxyInstance(Reflection.class.getClassLoader(), new Class<?>[] {IntBinaryOperator.class, Runnable.class},
                (self, method, arguments) -> {
                    if (arguments == null) {
                        throw new IOException(method.getName());
                    }
                    return (Integer) arguments[0] * 31 + (Integer) arguments[1];
                });
        int folded = 0;
        for (int i = 0; i < 3000; i++) {
            folded = ((IntBinaryOperator) proxy).applyAsInt(folded, i);
        }
        System.out.println(folded);
        attempt("undeclared", proxy::hashCode);

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new Account<String>(42));
        }
        Account<?> copy = (Account<?>) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        System.out.println(copy.id + " " + copy.cache + " " + Arrays.hashCode(bytes.toByteArray()));
    }
}
