package runtime;

import static bytecode.Opcode.DUP;
import static bytecode.Opcode.GETFIELD;
import static bytecode.Opcode.GETSTATIC;
import static bytecode.Opcode.INVOKESPECIAL;
import static bytecode.Opcode.INVOKESTATIC;
import static bytecode.Opcode.NEW;
import static java.lang.reflect.Modifier.PUBLIC;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import bytecode.Code;
import checks.Check;
import checks.Together;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import stressctl.Stresser;

/** Of threads that need a class at once, one initializes it and the rest see the result, or the failure (JVMS 5.5). */
public final class InitializationRaces {
    public static final AtomicInteger RUNS = new AtomicInteger();

    public static volatile boolean failing;

    public static final class Slow {
        public static int value = 1;
        /** The initializing thread may use the class half-way. */
        public static final int SEEN_HALF_WAY = read();

        static {
            RUNS.incrementAndGet();
            LockSupport.parkNanos(200_000);
            if (failing) {
                throw new IllegalStateException("as asked");
            }
            value = 42;
        }

        public final int copy = value;

        public static int read() {
            return value;
        }
    }

    private static final String SLOW = "runtime/InitializationRaces$Slow";
    /** One class for each instruction that triggers initialization. */
    private static final List<byte[]> USERS = List.of(
            user("ByField", code -> code.field(GETSTATIC, SLOW, "value", "I")),
            user("ByCall", code -> code.invoke(INVOKESTATIC, SLOW, "read", "()I")),
            user("ByNew", code -> {
                code.type(NEW, SLOW);
                code.op(DUP);
                code.invoke(INVOKESPECIAL, SLOW, "<init>", "()V");
                code.field(GETFIELD, SLOW, "copy", "I");
            }));

    private InitializationRaces() {}

    private static byte[] user(String name, Consumer<Code> use) {
        return new ClassBuilder(name, "java.lang.Object", IntSupplier.class.getName())
                .method(PUBLIC, "getAsInt", "()I", use).bytes();
    }

    private static String outcome(IntSupplier user) {
        try {
            return Integer.toString(user.getAsInt());
        } catch (LinkageError failure) {
            return failure.getClass().getSimpleName();
        }
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(random -> {
            RUNS.set(0);
            failing = random.nextInt(3) == 0;
            ByteLoader loader = new ByteLoader();
            Class<?> slow = loader.define(ByteLoader.bytesOf(Slow.class));
            List<IntSupplier> users = new ArrayList<>();
            for (byte[] user : USERS) {
                users.add(ByteLoader.instantiate(loader.define(user), IntSupplier.class));
            }
            String[] outcomes = new String[Stresser.threads(5)];
            Together.run(outcomes.length, index -> outcomes[index] = outcome(users.get(index % users.size())));

            String[] expected = new String[outcomes.length];
            Arrays.fill(expected, failing ? "NoClassDefFoundError" : "42");
            if (failing) {
                expected[0] = "ExceptionInInitializerError";
            } else {
                Check.equal(
                        1, slow.getField("SEEN_HALF_WAY").getInt(null), "what the initializer saw of its own class");
            }
            Arrays.sort(outcomes);
            Check.alike(expected, outcomes, "what the threads saw");
            Check.equal(1, RUNS.get(), "runs of the initializer");
        });
    }
}
