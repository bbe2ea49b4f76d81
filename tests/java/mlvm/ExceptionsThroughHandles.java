package mlvm;

import checks.Check;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Random;
import stressctl.Stresser;

/**
 * An exception passes through adapters as the same object, runs each cleanup once, and stops at the first fitting
 * catch.
 */
public final class ExceptionsThroughHandles {
    private static final List<Class<? extends Throwable>> KINDS = List.of(IOException.class,
            IllegalStateException.class, RuntimeException.class, LinkageError.class, Exception.class);
    private static final MethodHandle RAISE = MethodHandles.throwException(int.class, Throwable.class);
    private static final MethodHandle CAUGHT = Handles.of(ExceptionsThroughHandles.class, "caught");
    private static final MethodHandle CLEAN_UP = Handles.of(ExceptionsThroughHandles.class, "cleanUp");
    private static final MethodHandle LOCKED = Handles.of(ExceptionsThroughHandles.class, "locked");

    private static int cleanUps;

    private ExceptionsThroughHandles() {}

    static int caught(int layer, Throwable caught, Throwable thrown) {
        Check.same(thrown, caught, "the exception in the handler");
        return layer;
    }

    static int cleanUp(Throwable passing, int result) {
        cleanUps++;
        return result;
    }

    static synchronized int locked(MethodHandle inner, Throwable thrown) throws Throwable {
        return (int) inner.invokeExact(thrown);
    }

    private static void throwThroughLayers(Random random) throws Throwable {
        Throwable thrown = KINDS.get(random.nextInt(KINDS.size())).getConstructor().newInstance();
        MethodHandle chain = RAISE;
        int catcher = -1;
        int layers = 1 + random.nextInt(5);
        for (int layer = 0; layer < layers; layer++) {
            Class<? extends Throwable> kind = KINDS.get(random.nextInt(KINDS.size()));
            chain = MethodHandles.tryFinally(random.nextBoolean() ? chain : LOCKED.bindTo(chain), CLEAN_UP);
            chain = MethodHandles.catchException(chain, kind, MethodHandles.insertArguments(CAUGHT, 0, layer));
            if (catcher < 0 && kind.isInstance(thrown)) {
                catcher = layer;
            }
        }
        MethodHandle whole = chain;
        for (int i = 0; i < 200; i++) {
            cleanUps = 0;
            if (catcher < 0) {
                Check.same(thrown, Check.fails(thrown.getClass(), "uncaught", () -> whole.invoke(thrown)),
                        "what came out");
            } else {
                Check.equal(catcher, (int) whole.invokeExact(thrown), "the layer that caught it");
            }
            Check.equal(layers, cleanUps, "cleanups");
            Check.that(!Thread.holdsLock(ExceptionsThroughHandles.class), "unwinding releases the lock");
        }
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(ExceptionsThroughHandles::throwThroughLayers);
    }
}
