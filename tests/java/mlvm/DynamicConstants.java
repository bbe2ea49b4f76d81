package mlvm;

import static java.lang.invoke.MethodType.methodType;

import bytecode.Indy;
import checks.Check;
import checks.Together;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.concurrent.atomic.AtomicInteger;
import stressctl.Stresser;

/** Dynamic constants resolve lazily and once, through each other, and to one value for threads that race. */
public final class DynamicConstants {
    private record Link(Object previous) {}

    private static final Indy INDY = new Indy(MethodHandles.lookup(), "resolve");
    private static final AtomicInteger RESOLUTIONS = new AtomicInteger();

    private DynamicConstants() {}

    static Object resolve(Lookup caller, String name, Class<?> type, Object argument) {
        RESOLUTIONS.incrementAndGet();
        return switch (name) {
            case "link" -> new Link(argument);
            case "nothing" -> null;
            case "failing" -> throw new IllegalStateException();
            default -> argument;
        };
    }

    private static MethodHandle loading(Class<?> type, Object constant) throws ReflectiveOperationException {
        RESOLUTIONS.set(0);
        return INDY.method(methodType(type), code -> code.constant(constant));
    }

    private static Object chainOf(int depth) {
        return depth == 0 ? "end" : INDY.constant("link", Object.class, chainOf(depth - 1));
    }

    private static void resolvesOnce(String name, Class<?> type, Object argument, Object expected) throws Throwable {
        MethodHandle load = loading(type, INDY.constant(name, type, argument));
        for (int i = 0; i < 3; i++) {
            Check.alike(expected, load.invoke(), type);
        }
        Check.equal(1, RESOLUTIONS.get(), "resolutions of a " + type);
    }

    private static void nested(int depth) throws Throwable {
        MethodHandle load = loading(Object.class, chainOf(depth));
        Check.equal(0, RESOLUTIONS.get(), "resolutions before the first load");
        Object value = load.invoke();
        Check.same(value, load.invoke(), "the second load");
        Check.equal(depth, RESOLUTIONS.get(), "resolutions of a chain");
        for (int i = 0; i < depth; i++) {
            value = ((Link) value).previous;
        }
        Check.same("end", value, "the innermost argument");
    }

    private static void raced() throws Throwable {
        MethodHandle load = loading(Object.class, chainOf(2));
        Object[] values = new Object[Stresser.threads(3)];
        Together.run(values.length, index -> values[index] = load.invoke());
        for (Object value : values) {
            Check.same(load.invoke(), value, "a racing thread's value");
        }
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(700).repeat(random -> {
            long wide = random.nextLong();
            resolvesOnce("value", long.class, wide, wide);
            resolvesOnce("value", double.class, (int) wide, (double) (int) wide);
            resolvesOnce("nothing", String.class, 0, null);
            nested(1 + random.nextInt(12));
            raced();
            MethodHandle failing = loading(int.class, INDY.constant("failing", int.class, 0));
            for (int i = 0; i < 3; i++) {
                Check.fails(BootstrapMethodError.class, "a failing constant", () -> failing.invoke());
            }
            Check.equal(1, RESOLUTIONS.get(), "resolutions of a failing constant");
        });
    }
}
