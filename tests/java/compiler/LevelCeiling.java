package compiler;

import checks.Check;
import java.util.List;
import java.util.stream.Stream;

/**
 * Each method settles at the highest level that the flags allow, by the shortest usual path, and cannot be forced past
 * it.
 */
public final class LevelCeiling {
    private LevelCeiling() {}

    private static List<Integer> expectedPath(Subject subject, int ceiling) {
        if (!Jit.VM.getBooleanVMFlag("TieredCompilation") && ceiling > 0) {
            return List.of(Jit.INTERPRETED, Jit.OPTIMIZED);
        }
        return (subject.trivial() ? Stream.of(0, 1) : Stream.of(0, 3, 4))
                .map(level -> Math.min(level, ceiling))
                .distinct()
                .toList();
    }

    public static void main(String[] args) {
        int ceiling = Jit.VM.getIntxVMFlag("TieredStopAtLevel").intValue();
        for (Subject subject : Subject.all()) {
            Check.alike(expectedPath(subject, ceiling), subject.climb(), subject.name());
            Jit.VM.enqueueMethodForCompilation(subject.method(), Jit.OPTIMIZED);
            Check.that(Jit.level(subject.method()) <= ceiling, subject.name() + " stays under the ceiling");
        }
    }
}
