package stressctl.bench;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;

/**
 * The timed loop. A fork has one operation, so its handle is a constant, which a compiler inlines like a direct call.
 * The volatile read in each turn keeps the operation's loads from being hoisted.
 */
final class Loop {
    /** How many objects a thread can pass to an operation, its blackhole among them. */
    static final int SLOTS = 6;

    private static MethodHandle prepared;

    private Loop() {}

    static final class Signal {
        volatile boolean isRaised;
    }

    /** It is initialized by the first run, after {@link #prepare}. */
    private static final class Constant {
        static final MethodHandle OPERATION = prepared;
    }

    /** {@code slots} are the classes of the objects that {@link #until} will get: the blackhole's, then the owner's. */
    static void prepare(Method method, List<Class<?>> slots) throws ReflectiveOperationException {
        method.setAccessible(true);
        MethodHandle call = MethodHandles.lookup().unreflect(method);
        if (Modifier.isStatic(method.getModifiers())) {
            call = MethodHandles.dropArguments(call, 0, slots.get(1));
        }
        call = consuming(call);
        int[] sources = new int[call.type().parameterCount()];
        for (int i = 0; i < sources.length; i++) {
            sources[i] = i < 2 ? i : slots.indexOf(call.type().parameterType(i));
        }
        MethodType erased = MethodType.genericMethodType(SLOTS).changeReturnType(void.class);
        prepared = MethodHandles.permuteArguments(call.asType(call.type().erase()), erased, sources);
    }

    /** The call with a blackhole before its arguments, which takes its result. */
    private static MethodHandle consuming(MethodHandle call) throws ReflectiveOperationException {
        Class<?> result = call.type().erase().returnType();
        if (result == void.class) {
            return MethodHandles.dropArguments(call, 0, Blackhole.class);
        }
        Class<?> taken = result == byte.class || result == short.class || result == char.class ? int.class : result;
        MethodHandle consume =
                MethodHandles.lookup().findVirtual(Blackhole.class, "consume", methodType(void.class, taken));
        return MethodHandles.collectArguments(consume, 1, call.asType(call.type().changeReturnType(taken)));
    }

    /** Repeats the operation, at least once, and returns how often it ran. */
    static long until(Signal signal, Object[] objects) throws Throwable {
        Object[] slots = Arrays.copyOf(objects, SLOTS);
        return repeat(signal, slots[0], slots[1], slots[2], slots[3], slots[4], slots[5]);
    }

    private static long repeat(Signal signal, Object a, Object b, Object c, Object d, Object e, Object f)
            throws Throwable {
        long operations = 0;
        do {
            Constant.OPERATION.invokeExact(a, b, c, d, e, f);
            operations++;
        } while (!signal.isRaised);
        return operations;
    }
}
