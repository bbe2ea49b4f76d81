package compiler;

import checks.Check;
import java.lang.reflect.Method;

/** What keeps a method from the level that is asked for: a directive, too many recompilations, a complete profile. */
public final class CompilationLimits {
    private static final int COUNTING = 2;

    private CompilationLimits() {}

    static int directed(int value) {
        return value * 3 + 1;
    }

    static int recompiled(int value) {
        return value * 5 + 1;
    }

    static int profiled(int value) {
        return value > 0 ? value * 7 : 1;
    }

    private static void directiveMakesCompilationBlock(Method method) {
        String directive = "[{match: \"*CompilationLimits.directed\", BackgroundCompilation: false}]";
        Check.equal(1, Jit.VM.addCompilerDirective(directive), "the directives added");
        Jit.VM.enqueueMethodForCompilation(method, Jit.OPTIMIZED);
        Check.equal(Jit.OPTIMIZED, Jit.level(method), "the level as soon as the request returns");
        Jit.VM.removeCompilerDirective(1);
        Check.equal(0, Jit.VM.addCompilerDirective("[{BackgroundCompilation: false}]"), "directives without a match");
    }

    private static void recompilationsEndLevelFour(Method method) {
        long cutoff = Jit.VM.getIntxVMFlag("PerMethodRecompilationCutoff");
        for (int i = 0; i <= cutoff; i++) {
            Jit.compile(method, Jit.OPTIMIZED);
            Jit.VM.deoptimizeMethod(method);
        }
        Check.that(!Jit.VM.isMethodCompilable(method, Jit.OPTIMIZED), "level 4 is refused past the cutoff");
        Jit.VM.clearMethodState(method);
        Jit.compile(method, Jit.OPTIMIZED);
    }

    private static void completeProfileIsNotRecordedAgain(Method method) {
        Jit.VM.markMethodProfiled(method);
        Jit.VM.enqueueMethodForCompilation(method, Jit.PROFILING);
        Jit.awaitQueue(method);
        Check.equal(COUNTING, Jit.level(method), "the level that stands in for level 3");
    }

    public static void main(String[] args) {
        directiveMakesCompilationBlock(Jit.method(CompilationLimits.class, "directed"));
        Method recompiled = Jit.method(CompilationLimits.class, "recompiled");
        // HotSpot counts recompilations in a method's profile, so the method needs one.
        Jit.VM.markMethodProfiled(recompiled);
        recompilationsEndLevelFour(recompiled);
        completeProfileIsNotRecordedAgain(Jit.method(CompilationLimits.class, "profiled"));
    }
}
