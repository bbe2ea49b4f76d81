import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;

/** Namespaces, delegation, lazy resolution, run-time packages and loader constraints. */
public class ClassLoaders {
    public static class Counter implements IntSupplier {
        static int count;

        @Override
        public int getAsInt() {
            return ++count > 3000 ? new Late().value() : count;
        }
    }

    public static class Late {
        public int value() { return -1; }
    }

    public static class Token {}

    public static class Issuer {
        public static Token issue() { return new Token(); }
        static int packagePrivate() { return 5; }
    }

    public static class Customer implements IntSupplier {
        @Override
        public int getAsInt() {
            Token own = new Token();
            return own == Issuer.issue() ? 1 : 0;
        }
    }

    public static class Neighbour implements IntSupplier {
        @Override
        public int getAsInt() { return Issuer.packagePrivate(); }
    }

    /** Defines its own copy of the chosen classes and leaves the rest to its parent. */
    static class Isolating extends ClassLoader {
        final Set<Class<?>> own;
        final List<String> defined = new ArrayList<>();
        boolean broken;

        Isolating(Class<?>... own) {
            super("isolating", ClassLoaders.class.getClassLoader());
            this.own = Set.of(own);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (own.stream().noneMatch(type -> type.getName().equals(name))) {
                return super.loadClass(name, resolve);
            }
            if (broken) {
                throw new ClassNotFoundException(name);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : define(name);
        }

        Class<?> define(String name) {
            try (InputStream in = getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                defined.add(name);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        IntSupplier create(Class<?> original) throws ReflectiveOperationException {
            return (IntSupplier) loadClass(original.getName()).getConstructor().newInstance();
        }
    }

    static String outcome(IntSupplier action) {
        try {
            return String.valueOf(action.getAsInt());
        } catch (LinkageError e) {
            return e.getClass().getName();
        }
    }

    static long drain(IntSupplier counter, int times) {
        long sum = 0;
        while (times-- > 0) {
            sum += counter.getAsInt();
        }
        return sum;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Isolating first = new Isolating(Counter.class, Late.class);
        Isolating second = new Isolating(Counter.class, Late.class);
        IntSupplier one = first.create(Counter.class);
        IntSupplier two = second.create(Counter.class);
        System.out.println("separate statics: " + drain(one, 3010) + " " + drain(two, 3000) + " " + Counter.count);
        System.out.println("same class: " + (one.getClass() == two.getClass()) + " " + (one instanceof Counter) + " " + first.defined);
        System.out.println("array's loader: " + Array.newInstance(one.getClass(), 1, 1).getClass().getClassLoader().getName());
        System.out.println("array by name: " + (Class.forName("[LClassLoaders$Counter;", false, first) == one.getClass().arrayType()));
        System.out.println("defined twice: " + outcome(() -> first.define(Counter.class.getName()).getModifiers()));

        Isolating flaky = new Isolating(Counter.class, Late.class);
        IntSupplier three = flaky.create(Counter.class);
        flaky.broken = true;
        System.out.println("missing class: " + outcome(() -> (int) drain(three, 3001)));
        flaky.broken = false;
        System.out.println("the failure is remembered: " + outcome(three));

        System.out.println("constraint kept: " + outcome(new Isolating(Customer.class).create(Customer.class)));
        System.out.println("constraint broken: " + outcome(new Isolating(Customer.class, Token.class).create(Customer.class)));
        System.out.println("other run-time package: " + outcome(new Isolating(Neighbour.class).create(Neighbour.class)));
        System.out.println("same run-time package: " + outcome(new Isolating(Neighbour.class, Issuer.class).create(Neighbour.class)));

        for (Class<?> type : List.of(int[].class, String.class, java.sql.Date.class, ClassLoaders.class)) {
            ClassLoader loader = type.getClassLoader();
            System.out.println(type.getName() + " " + (loader == null ? "boot" : loader.getName()) + " " + type.getModule().getName());
        }
        for (String name : List.of("absent.Type", "java/lang/String", "int", "[V", "[[I", "[Ljava.lang.String", "")) {
            try {
                System.out.println(Class.forName(name));
            } catch (ClassNotFoundException e) {
                System.out.println("no class '" + name + "'");
            }
        }
    }
}
