package compiler;

import bytecode.ByteLoader;
import checks.Await;
import checks.Check;
import checks.Together;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import stressctl.Stresser;

/**
 * An assumption is broken while threads run code built on it, or while it is being compiled. None acts on it
 * afterwards.
 */
public final class InvalidationUnderLoad {
    /** Copied for each round, so that its loop is profiled and compiled against that round's assumption alone. */
    public static final class Spinner implements Consumer<IntSupplier> {
        public static volatile boolean broken;

        @Override
        public void accept(IntSupplier read) {
            boolean wasBroken;
            int value;
            do {
                wasBroken = broken;
                synchronized (new Object()) {
                    value = read.getAsInt();
                }
            } while (value == 1 && !wasBroken);
            if (value != 2) {
                throw new AssertionError("compiled code acted on an assumption after it was broken");
            }
        }
    }

    private InvalidationUnderLoad() {}

    private static void breakUnderSpinners(Assumption assumption, boolean awaitsOptimizedCode, int restMillis)
            throws Throwable {
        Class<?> copy = ByteLoader.copyOf(Spinner.class);
        @SuppressWarnings("unchecked")
        Consumer<IntSupplier> spinner = ByteLoader.instantiate(copy, Consumer.class);
        Method loop = copy.getMethod("accept", IntSupplier.class);
        Together.run(1 + Stresser.threads(2), index -> {
            if (index > 0) {
                spinner.accept(assumption.read());
                return;
            }
            if (awaitsOptimizedCode) {
                Await.until("the loop reaches level 4",
                        () -> Jit.VM.getMethodCompilationLevel(loop, true) == Jit.OPTIMIZED);
            }
            Thread.sleep(restMillis);
            assumption.breakIt().run();
            copy.getField("broken").setBoolean(null, true);
        });
    }

    private static void breakWhileIdle(Assumption assumption, boolean mustBeFolded) throws Throwable {
        Method read = Jit.method(assumption.read().getClass(), "getAsInt");
        Jit.VM.testSetDontInlineMethod(read, true);
        Jit.warmUp(read, () -> Check.equal(1, assumption.read().getAsInt(), "the value before"));
        int dependent = Jit.compileId(read);
        assumption.breakIt().run();
        Check.that(!mustBeFolded || Jit.compileId(read) != dependent,
                "code that depends on the assumption is thrown away");
        Check.equal(2, assumption.read().getAsInt(), "the value afterwards");
    }

    public static void main(String[] args) throws Throwable {
        String kind = args[0];
        // A volatile site's target may as well be loaded at each call.
        breakWhileIdle(Assumption.of(kind), !kind.equals("volatile-site"));
        new Stresser(600).repeat(random -> {
            breakUnderSpinners(Assumption.of(kind), true, 2);
            breakUnderSpinners(Assumption.of(kind), false, random.nextInt(15));
        });
    }
}
