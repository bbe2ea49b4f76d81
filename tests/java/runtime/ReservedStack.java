package runtime;

import checks.Check;
import jdk.internal.vm.annotation.ReservedStackAccess;

/** An overflow never cuts a method short that has reserved stack, unless that method exhausts the reserve too. */
public final class ReservedStack {
    private static final int SECTION_DEPTH = 12;

    private static long begun;
    private static long finished;

    private ReservedStack() {}

    public static void main(String[] arguments) {
        for (int round = 0; round < 10; round++) {
            Check.fails(StackOverflowError.class, "endless recursion", ReservedStack::recurse);
            Check.equal(begun, finished, "finished sections");
        }
        Check.fails(StackOverflowError.class, "endless recursion in a section", ReservedStack::recurseInSection);
    }

    private static void recurse() {
        section();
        recurse();
    }

    @ReservedStackAccess
    private static void section() {
        begun++;
        descend(SECTION_DEPTH);
        finished++;
    }

    private static int descend(int depth) {
        return depth == 0 ? 0 : 1 + descend(depth - 1);
    }

    @ReservedStackAccess
    private static void recurseInSection() {
        recurseInSection();
    }
}
