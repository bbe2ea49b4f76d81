package bench.invocation;

import static java.lang.invoke.MethodType.methodType;

import bench.Workload;
import bytecode.Indy;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;

/** Five ways to call a method of five divisions. The handle and the reflected method are not constants. */
public abstract class Divisions extends Workload {
    interface Call {
        void run(Divisions state, String label, long amount);
    }

    static final int CALLS = 10_000;
    static final MethodType TYPE = methodType(void.class, Divisions.class, String.class, long.class);

    private int divisions = 5;
    private int divisor = 3;
    private long balance;
    private long total;

    Divisions() {}

    static void post(Divisions state, String label, long amount) {
        state.balance += amount;
        for (int i = 0; i < state.divisions; i++) {
            state.balance /= state.divisor;
        }
        state.total += amount;
    }

    static MethodHandle handle() throws ReflectiveOperationException {
        return MethodHandles.lookup().findStatic(Divisions.class, "post", TYPE);
    }

    static CallSite link(Lookup caller, String name, MethodType type) throws ReflectiveOperationException {
        return new ConstantCallSite(handle());
    }

    abstract void call() throws Throwable;

    @Override
    public final long run() throws Throwable {
        total = 0;
        call();
        return total + balance;
    }

    public static final class Direct extends Divisions {
        @Override
        void call() {
            for (int i = 0; i < CALLS; i++) {
                post(this, "rent", 120L);
            }
        }
    }

    public static final class Reflection extends Divisions {
        private final Method method = Divisions.class.getDeclaredMethod("post", TYPE.parameterArray());

        public Reflection() throws ReflectiveOperationException {}

        @Override
        void call() throws ReflectiveOperationException {
            for (int i = 0; i < CALLS; i++) {
                method.invoke(null, this, "rent", 120L);
            }
        }
    }

    public static final class InvokeExact extends Divisions {
        private final MethodHandle handle = handle();

        public InvokeExact() throws ReflectiveOperationException {}

        @Override
        void call() throws Throwable {
            for (int i = 0; i < CALLS; i++) {
                handle.invokeExact((Divisions) this, "rent", 120L);
            }
        }
    }

    public static final class Invoke extends Divisions {
        private final MethodHandle handle = handle();

        public Invoke() throws ReflectiveOperationException {}

        @Override
        void call() throws Throwable {
            for (int i = 0; i < CALLS; i++) {
                handle.invoke(this, "rent", 120);
            }
        }
    }

    public static final class InvokeDynamic extends Divisions {
        private final Call site =
                new Indy(MethodHandles.privateLookupIn(Divisions.class, MethodHandles.lookup()), "link")
                        .implementing(Call.class, "post");

        public InvokeDynamic() throws ReflectiveOperationException {}

        @Override
        void call() {
            for (int i = 0; i < CALLS; i++) {
                site.run(this, "rent", 120L);
            }
        }
    }
}
