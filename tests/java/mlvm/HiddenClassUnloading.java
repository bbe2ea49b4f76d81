package mlvm;

import static java.lang.invoke.MethodType.methodType;

import bytecode.ByteLoader;
import checks.Await;
import checks.Check;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import stressctl.Stresser;

/** A hidden class goes when nothing reaches it, though its loader lives. An instance, a handle or STRONG keeps it. */
public final class HiddenClassUnloading {
    public static final class Payload implements IntSupplier {
        private static final int[] TABLE = {7};

        public static int read() {
            return TABLE[0];
        }

        @Override
        public int getAsInt() {
            return read();
        }
    }

    private static final byte[] BYTES = ByteLoader.bytesOf(Payload.class);

    private HiddenClassUnloading() {}

    private static Class<?> define(ClassOption... options) throws IllegalAccessException {
        return MethodHandles.lookup().defineHiddenClass(BYTES, true, options).lookupClass();
    }

    private static Reference<?> useAndDrop() throws ReflectiveOperationException {
        Class<?> hidden = define();
        IntSupplier payload = ByteLoader.instantiate(hidden, IntSupplier.class);
        for (int i = 0; i < 1000; i++) {
            Check.equal(7, payload.getAsInt(), "the payload");
        }
        return new WeakReference<>(hidden);
    }

    private static MethodHandle readerOf(Class<?> hidden) throws ReflectiveOperationException {
        return MethodHandles.lookup().findStatic(hidden, "read", methodType(int.class));
    }

    public static void main(String[] args) throws Throwable {
        Reference<Class<?>> strong = new WeakReference<>(define(ClassOption.STRONG));
        new Stresser(800).repeat(random -> {
            IntSupplier instance = ByteLoader.instantiate(define(), IntSupplier.class);
            MethodHandle handle = readerOf(define());
            List<Reference<?>> dropped = new ArrayList<>();
            for (int i = 0; i < Stresser.iterations(30); i++) {
                dropped.add(useAndDrop());
            }
            Await.cleared("unreachable hidden classes are unloaded", dropped);
            Check.equal(7, instance.getAsInt(), "a class that an instance keeps");
            Check.equal(7, (int) handle.invokeExact(), "a class that a handle keeps");
            Check.that(strong.get() != null, "a strong hidden class lives as long as its loader");
        });
    }
}
