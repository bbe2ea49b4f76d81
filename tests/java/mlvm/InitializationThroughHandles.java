package mlvm;

import static java.lang.invoke.MethodType.methodType;

import bytecode.ByteLoader;
import checks.Check;
import checks.Together;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import stressctl.Stresser;

/** Finding a handle does not initialize its class. The first call does, once, and the other callers wait for it. */
public final class InitializationThroughHandles {
    public static final AtomicInteger INITIALIZATIONS = new AtomicInteger();

    public static final class Lazy {
        public static int value;

        static {
            INITIALIZATIONS.incrementAndGet();
            LockSupport.parkNanos(300_000);
            value = 42;
        }

        public static int read() {
            return value;
        }

        public int readAsInstance() {
            return value;
        }
    }

    private InitializationThroughHandles() {}

    public static void main(String[] args) throws Throwable {
        Lookup lookup = MethodHandles.publicLookup();
        new Stresser(600).repeat(random -> {
            INITIALIZATIONS.set(0);
            Class<?> lazy = ByteLoader.copyOf(Lazy.class);
            List<MethodHandle> readers = List.of(
                    lookup.findStatic(lazy, "read", methodType(int.class)),
                    lookup.findStaticGetter(lazy, "value", int.class),
                    MethodHandles.filterReturnValue(lookup.findConstructor(lazy, methodType(void.class)),
                            lookup.findVirtual(lazy, "readAsInstance", methodType(int.class))));
            Check.equal(0, INITIALIZATIONS.get(), "initializations by lookups");
            int first = random.nextInt(readers.size());
            Together.run(1 + random.nextInt(Stresser.threads(4)), index -> {
                MethodHandle reader = readers.get((first + index) % readers.size());
                Check.equal(42, (int) reader.invokeExact(), "the initialized value");
            });
            Check.equal(1, INITIALIZATIONS.get(), "initializations by calls");
        });
    }
}
