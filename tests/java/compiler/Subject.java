package compiler;

import checks.Check;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/** A method for the tier policy to work on. The catalog lets only the methods of {@link Methods} be compiled. */
record Subject(String name, Executable method, boolean trivial, IntSupplier call, int result) {
    static final class Methods {
        int stored;

        Methods(int seed) {
            stored = seed + 1;
        }

        static int staticMethod(int a, int b) {
            return a > b ? a - b : a * b;
        }

        int instanceMethod(int[] values) {
            return values[1] + stored;
        }

        int accessor() {
            return stored;
        }

        int constantGetter() {
            return 99;
        }

        /** Short, but neither an accessor nor a constant, so not trivial. */
        int small() {
            return stored * 3;
        }

        int looping() {
            int sum = 0;
            for (int i = 0; i < stored; i++) {
                sum += i;
            }
            return sum;
        }

        /** Runs until told to stop, so only on-stack replacement can speed it up. Returns turns minus counted turns. */
        static long spinning(BooleanSupplier goOn) {
            long turns = 0;
            double counted = 0;
            while ((++turns & 255) != 0 || goOn.getAsBoolean()) {
                counted++;
            }
            return turns - (long) counted;
        }
    }

    /** Several times what any default threshold asks for. */
    static final int ENOUGH_CALLS = 60_000;

    static List<Subject> all() {
        Methods object = new Methods(9);
        int[] values = {1, 2};
        Executable constructor = Methods.class.getDeclaredConstructors()[0];
        return List.of(
                new Subject("constructor", constructor, false, () -> new Methods(4).stored, 5),
                of("staticMethod", false, () -> Methods.staticMethod(6, 7), 42),
                of("instanceMethod", false, () -> object.instanceMethod(values), 12),
                of("accessor", true, object::accessor, 10),
                of("constantGetter", true, object::constantGetter, 99),
                of("small", false, object::small, 30),
                of("looping", false, object::looping, 45));
    }

    static Subject named(String name) {
        return all().stream().filter(subject -> subject.name.equals(name)).findFirst().orElseThrow();
    }

    private static Subject of(String name, boolean trivial, IntSupplier call, int result) {
        return new Subject(name, Jit.method(Methods.class, name), trivial, call, result);
    }

    void callOnce() {
        Check.equal(result, call.getAsInt(), name);
    }

    /** The levels that the method is at, one after another, while it is called often enough to settle. */
    List<Integer> climb() {
        List<Integer> levels = new ArrayList<>();
        for (int i = 0; i < ENOUGH_CALLS; i++) {
            if (i % 20 == 0) {
                note(levels, Jit.level(method));
            }
            callOnce();
        }
        System.out.println(name + ": " + levels);
        return levels;
    }

    static void note(List<Integer> levels, int level) {
        if (levels.isEmpty() || levels.get(levels.size() - 1) != level) {
            levels.add(level);
        }
    }
}
