package compiler;

import checks.Await;
import checks.Check;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.Arrays;
import jdk.test.whitebox.WhiteBox;
import jdk.test.whitebox.code.NMethod;

/** The steps that tests of the compilers share. */
public final class Jit {
    public static final WhiteBox VM = WhiteBox.getWhiteBox();
    static final int INTERPRETED = 0;
    public static final int PLAIN = 1;
    static final int PROFILING = 3;
    public static final int OPTIMIZED = 4;

    private Jit() {}

    public static Method method(Class<?> owner, String name) {
        return Arrays.stream(owner.getDeclaredMethods())
                .filter(method -> method.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }

    public static int level(Executable method) {
        return VM.getMethodCompilationLevel(method);
    }

    /** The number of the compilation that made the method's current code, or -1 if it has none. */
    static int compileId(Executable method) {
        NMethod code = NMethod.get(method, false);
        return code == null ? -1 : code.compile_id;
    }

    public static NMethod compile(Executable method, int level) {
        Check.that(VM.enqueueMethodForCompilation(method, level), method.getName() + " is accepted for level " + level);
        awaitQueue(method);
        Check.equal(level, level(method), "the level of " + method.getName());
        return NMethod.get(method, false);
    }

    static void awaitQueue(Executable method) {
        Await.until(method.getName() + " leaves the queue", () -> !VM.isMethodQueuedForCompilation(method));
    }

    /** Repeats a call until the tier policy has taken the method to level 4. */
    public static void warmUp(Executable method, Runnable call) {
        Await.repeating(() -> {
            for (int i = 0; i < 100; i++) {
                call.run();
            }
        }, method.getName() + " reaches level 4", () -> level(method) == OPTIMIZED);
    }

    /** From JDK 20 on there is no sweeper, and a collection does its work. */
    public static void freeUnusedCode() {
        if (Runtime.version().feature() < 20) {
            VM.forceNMethodSweep();
        } else {
            VM.fullGC();
        }
    }
}
