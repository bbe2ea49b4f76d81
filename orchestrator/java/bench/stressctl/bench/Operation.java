package stressctl.bench;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import stressctl.classfile.ClassFile;
import stressctl.classfile.Code;

/**
 * Calls one benchmark method. Each gets a generated subclass, whose timed loop is the bytecode of
 *
 * <pre>
 * stopwatch.start = System.nanoTime();
 * do {
 *     blackhole.consume(owner.method(first, second));
 *     calls++;
 * } while (!signal.isRaised);
 * stopwatch.stop = System.nanoTime();
 * </pre>
 *
 * <p>The volatile read keeps the operation's loads from being hoisted. A private method is called through a constant
 * method handle, which a compiler inlines like a direct call.
 *
 * <p>The method has the shape of JMH's, clock included. HotSpot then gives the loop the same instructions at the same
 * offset, which matters: a loop of one cycle takes two if it crosses a cache line.
 *
 * <p>{@code objects} always are the blackhole, the method's owner, and then its arguments.
 */
public abstract class Operation {
    private static final int BLACKHOLE = 0;
    private static final int OWNER = 1;

    /** Passes a handle to the initializer of the class that is being generated. */
    private static MethodHandle pendingHandle;

    /** Keeps the flag off the cache lines of the object before it. The int fills the gap that the flag would take. */
    static class LeadingPadding {
        int gap;
        long a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p;
    }

    public static class Signal extends LeadingPadding {
        public volatile boolean isRaised;
    }

    public static final class Stopwatch {
        public long start;
        public long stop;
    }

    protected Operation() {}

    /** Resolves the classes that {@link #once} names, which would otherwise count in a cold single shot. */
    public abstract void link(Object[] objects);

    public abstract void once(Object[] objects) throws Throwable;

    /** Repeats the call, at least once, and returns {@code calls} plus how often it did. */
    public abstract long until(Signal signal, Stopwatch stopwatch, long calls, Object[] objects) throws Throwable;

    protected static MethodHandle pendingHandle() {
        return pendingHandle;
    }

    static synchronized Operation of(Class<?> owner, Method method) throws ReflectiveOperationException {
        return new Generator(owner, method).generate();
    }

    private static final class Generator {
        private static final String HANDLE = "HANDLE";
        private static final String LOOP = "loop";

        private final Class<?> owner;
        private final Method method;
        private final boolean isDirect;
        private final ClassFile file;
        /** Of the objects, as the generated code has them. */
        private final List<Class<?>> types;
        /** What {@link Blackhole#consume} takes, or void. */
        private final Class<?> result;

        Generator(Class<?> owner, Method method) {
            this.owner = owner;
            this.method = method;
            file = new ClassFile(owner, method.getName(), Operation.class);
            result = methodType(method.getReturnType()).erase().returnType();
            types = new ArrayList<>(Arrays.asList(Blackhole.class, owner));
            types.addAll(Arrays.asList(method.getParameterTypes()));
            isDirect = file.canCall(method) && types.stream().allMatch(file::canName);
            if (!isDirect) {
                types.replaceAll(type -> type == Blackhole.class ? type : Object.class);
            }
        }

        Operation generate() throws ReflectiveOperationException {
            if (!isDirect) {
                addHandle();
            }
            Code link = file.method(Modifier.PUBLIC, "link", methodType(void.class, Object[].class));
            for (int index = 0; index < types.size(); index++) {
                link.element(1, index).cast(types.get(index)).drop(Object.class);
            }
            link.end();

            Code once = file.method(Modifier.PUBLIC, "once", methodType(void.class, Object[].class));
            call(once, index -> once.element(1, index).cast(types.get(index)));
            once.end();

            // The loop gets the objects as arguments, so that it neither loads nor casts them.
            MethodType timedType = methodType(long.class, Signal.class, Stopwatch.class, long.class);
            MethodType loopType = timedType.appendParameterTypes(types);
            int signal = 0;
            int stopwatch = 1;
            int calls = 2;
            int firstObject = 4;
            Method clock = System.class.getMethod("nanoTime");
            Code loop = file.method(Modifier.STATIC, LOOP, loopType);
            loop.load(stopwatch).call(System.class, clock).putField(Stopwatch.class, "start", long.class).beginLoop();
            call(loop, index -> loop.load(firstObject + index));
            loop.incrementLong(calls).load(signal).getField(Signal.class, "isRaised", boolean.class).repeatIfFalse();
            loop.load(stopwatch).call(System.class, clock).putField(Stopwatch.class, "stop", long.class);
            loop.loadLong(calls).end();

            MethodType untilType = timedType.appendParameterTypes(Object[].class);
            Code until = file.method(Modifier.PUBLIC, "until", untilType).load(1).load(2).loadLong(3);
            for (int index = 0; index < types.size(); index++) {
                until.element(5, index).cast(types.get(index));
            }
            until.callOwnStatic(LOOP, loopType).end();
            return (Operation) file.define().getConstructor().newInstance();
        }

        private void addHandle() throws ReflectiveOperationException {
            method.setAccessible(true);
            pendingHandle = MethodHandles.lookup().unreflect(method).asFixedArity().asType(handleType());
            file.field(Modifier.STATIC | Modifier.FINAL, HANDLE, MethodHandle.class);
            file.method(Modifier.STATIC, "<clinit>", methodType(void.class))
                    .call(Operation.class, Operation.class.getDeclaredMethod("pendingHandle"))
                    .putOwnStatic(HANDLE, MethodHandle.class)
                    .end();
        }

        private void call(Code code, IntConsumer load) {
            if (result != void.class) {
                load.accept(BLACKHOLE);
            }
            if (!isDirect) {
                code.getOwnStatic(HANDLE, MethodHandle.class);
            }
            for (int index = firstPassed(); index < types.size(); index++) {
                load.accept(index);
            }
            if (isDirect) {
                code.call(owner, method);
            } else {
                code.callVirtual(MethodHandle.class, "invokeExact", handleType());
            }
            if (result != void.class) {
                code.callVirtual(Blackhole.class, "consume", methodType(void.class, result));
            }
        }

        private int firstPassed() {
            return Modifier.isStatic(method.getModifiers()) ? OWNER + 1 : OWNER;
        }

        private MethodType handleType() {
            return methodType(result, types.subList(firstPassed(), types.size()));
        }
    }
}
