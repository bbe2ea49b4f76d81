package compiler;

import checks.Await;
import checks.Check;
import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.List;
import jdk.test.whitebox.WhiteBox;

/** The WhiteBox switches that hold back, forbid and hasten a compilation. */
public final class CompilationControl {
    private static final WhiteBox VM = Jit.VM;

    private CompilationControl() {}

    private static void lockHoldsTheQueue(Subject subject) throws InterruptedException {
        subject.callOnce();
        VM.lockCompilation();
        Check.that(VM.enqueueMethodForCompilation(subject.method(), Jit.OPTIMIZED), "the method is accepted");
        Thread.sleep(100);
        Check.that(VM.isMethodQueuedForCompilation(subject.method()), "the method waits while compilation is locked");
        Check.equal(Jit.INTERPRETED, Jit.level(subject.method()), "the level while compilation is locked");
        subject.callOnce();
        VM.unlockCompilation();
        Jit.awaitQueue(subject.method());
        Check.equal(Jit.OPTIMIZED, Jit.level(subject.method()), "the level once compilation is unlocked");
    }

    private static void forbiddenLevelIsAvoided(Subject subject) {
        VM.makeMethodNotCompilable(subject.method(), Jit.OPTIMIZED);
        Check.that(!VM.isMethodCompilable(subject.method(), Jit.OPTIMIZED), "level 4 is forbidden");
        Check.that(VM.isMethodCompilable(subject.method(), Jit.PLAIN), "level 1 is still allowed");
        Await.repeating(
                subject::callOnce, "the method settles at level 1", () -> Jit.level(subject.method()) == Jit.PLAIN);
        Check.that(!subject.climb().contains(Jit.OPTIMIZED), "the method keeps away from level 4");
    }

    private static void clearingLiftsTheBan(Subject subject) {
        VM.makeMethodNotCompilable(subject.method());
        Check.alike(List.of(Jit.INTERPRETED), subject.climb(), "the levels of a method that may not be compiled");
        VM.clearMethodState(subject.method());
        Check.that(VM.isMethodCompilable(subject.method()), "clearing the state lifts the ban");
        Jit.warmUp(subject.method(), subject::callOnce);
    }

    private static void profiledMethodSkipsProfiling(Subject subject) {
        subject.callOnce();
        VM.markMethodProfiled(subject.method());
        Await.repeating(subject::callOnce, "the method is compiled", () -> VM.isMethodCompiled(subject.method()));
        Check.equal(Jit.OPTIMIZED, Jit.level(subject.method()), "the first level of a method marked as profiled");
    }

    private static void inliningSwitchesRemember(Executable method) {
        Check.that(!VM.testSetDontInlineMethod(method, true), "inlining is allowed at first");
        Check.that(VM.testSetDontInlineMethod(method, false), "the ban on inlining was kept");
        Check.that(!VM.testSetForceInlineMethod(method, true), "inlining is not forced at first");
        Check.that(VM.testSetForceInlineMethod(method, false), "the demand for inlining was kept");
    }

    private static void intrinsicsAreKnown() throws NoSuchMethodException {
        Executable root = Math.class.getMethod("sqrt", double.class);
        Check.that(VM.isIntrinsicAvailable(root, Jit.PLAIN), "level 1 has an intrinsic for sqrt");
        Check.that(VM.isIntrinsicAvailable(root, Jit.OPTIMIZED), "level 4 has an intrinsic for sqrt");
        Executable copy = Arrays.class.getMethod("copyOf", Object[].class, int.class, Class.class);
        Check.that(!VM.isIntrinsicAvailable(copy, Jit.PLAIN), "level 1 calls copyOf");
        Check.that(VM.isIntrinsicAvailable(copy, Jit.OPTIMIZED), "level 4 has an intrinsic for copyOf");
        Check.that(!VM.isIntrinsicAvailable(String.class.getMethod("trim"), Jit.OPTIMIZED), "level 4 calls trim");
    }

    public static void main(String[] args) throws InterruptedException, NoSuchMethodException {
        lockHoldsTheQueue(Subject.named("staticMethod"));
        forbiddenLevelIsAvoided(Subject.named("small"));
        clearingLiftsTheBan(Subject.named("instanceMethod"));
        profiledMethodSkipsProfiling(Subject.named("constructor"));
        inliningSwitchesRemember(Subject.named("looping").method());
        intrinsicsAreKnown();
        Await.until("the queues drain", () -> VM.getCompileQueuesSize() == 0);
    }
}
