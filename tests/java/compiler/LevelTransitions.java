package compiler;

import checks.Check;
import java.util.List;

/** A method goes 0, 3, 4, and once profiled returns from 0 straight to 4. A trivial one goes 0, 1 both times. */
public final class LevelTransitions {
    private LevelTransitions() {}

    public static void main(String[] args) {
        for (Subject subject : Subject.all()) {
            Check.alike(subject.trivial() ? List.of(0, 1) : List.of(0, 3, 4), subject.climb(), subject.name());
            Check.equal(1, Jit.VM.deoptimizeMethod(subject.method()), "compilations that were thrown away");
            Check.alike(subject.trivial() ? List.of(0, 1) : List.of(0, 4), subject.climb(),
                    subject.name() + ", deoptimized");
        }
    }
}
