package compiler;

import checks.Check;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** One call of a looping method climbs through the levels by on-stack replacement, and again after a deoptimization. */
public final class LoopTransitions implements BooleanSupplier {
    private static final Method SPINNING = Jit.method(Subject.Methods.class, "spinning");
    /** The loop looks in every 256 turns, so this is several times what the default thresholds ask for. */
    private static final int LOOKS_PER_CLIMB = 2000;

    private final List<Integer> first = new ArrayList<>();
    private final List<Integer> second = new ArrayList<>();
    private int looks;

    private LoopTransitions() {}

    @Override
    public boolean getAsBoolean() {
        if (++looks == LOOKS_PER_CLIMB) {
            Check.that(!Jit.VM.isMethodCompiled(SPINNING, true) || Jit.VM.getMethodEntryBci(SPINNING) >= 0,
                    "the entry is a loop's");
            Jit.VM.deoptimizeMethod(SPINNING, true);
        }
        Subject.note(looks < LOOKS_PER_CLIMB ? first : second, Jit.VM.getMethodCompilationLevel(SPINNING, true));
        return looks < 2 * LOOKS_PER_CLIMB;
    }

    public static void main(String[] args) {
        int top = Jit.VM.getBooleanVMFlag("UseOnStackReplacement")
                ? Jit.VM.getIntxVMFlag("TieredStopAtLevel").intValue()
                : 0;
        LoopTransitions observer = new LoopTransitions();
        Check.equal(1, Subject.Methods.spinning(observer),
                "the difference of two counters that crossed every frame change");
        System.out.println(observer.first + ", then " + observer.second);
        Check.alike(Stream.of(0, 3, 4).map(level -> Math.min(level, top)).distinct().toList(), observer.first,
                "the first climb");
        Check.equal(Jit.INTERPRETED, observer.second.get(0), "the level after the deoptimization");
        Check.equal(top, observer.second.get(observer.second.size() - 1), "the end of the second climb");
    }
}
