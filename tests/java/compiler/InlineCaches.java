package compiler;

import bytecode.ByteLoader;
import checks.Await;
import checks.Check;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.IntSupplier;
import stressctl.Stresser;

/** A call without a profile remembers its receiver's class. A later class may take the place of an unloaded one. */
public final class InlineCaches {
    private InlineCaches() {}

    /** The two have one size, and their methods change places. */
    public static final class First implements IntSupplier {
        @Override
        public int getAsInt() {
            return 1;
        }

        public int decoy() {
            return -1;
        }
    }

    public static final class Second implements IntSupplier {
        public int decoy() {
            return -2;
        }

        @Override
        public int getAsInt() {
            return 2;
        }
    }

    static int call(IntSupplier receiver) {
        return receiver.getAsInt();
    }

    private static Reference<?> callCopyOf(Class<?> template, int expected) throws ReflectiveOperationException {
        IntSupplier receiver = ByteLoader.instantiate(ByteLoader.copyOf(template), IntSupplier.class);
        for (int i = 0; i < 3; i++) {
            Check.equal(expected, call(receiver), template);
        }
        return new WeakReference<>(receiver.getClass());
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Method call = Jit.method(InlineCaches.class, "call");
        IntSupplier[] lasting = {new First(), new Second()};
        call(lasting[0]);
        Jit.compile(call, Jit.OPTIMIZED);
        for (long round = 0; round < Stresser.iterations(8); round++) {
            Reference<?> copy = round % 2 == 0 ? callCopyOf(First.class, 1) : callCopyOf(Second.class, 2);
            Await.cleared("a class that only a call site remembers is unloaded", List.of(copy));
        }
        for (int i = 0; i < 6; i++) {
            Check.equal(1 + i % 2, call(lasting[i % 2]), "a call that sees several classes");
        }
    }
}
