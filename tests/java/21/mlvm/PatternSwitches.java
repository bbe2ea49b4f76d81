package mlvm;

import static java.lang.invoke.MethodType.methodType;

import checks.Check;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.runtime.SwitchBootstraps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import stressctl.Stresser;

/** The call sites of pattern switches, with random labels, choose the case that a search of the labels finds. */
public final class PatternSwitches {
    private static final List<Object> TYPE_LABELS = List.of(String.class, CharSequence.class, Integer.class,
            Number.class, int[].class, Object[].class, Collection.class, Pair.class, "one", "two", 1, 200);
    private static final List<Object> ENUM_LABELS = List.of("SECONDS", "DAYS", "HOURS", TimeUnit.class);
    private static final Object[] VALUES = {
        null, "one", "two", "three", new StringBuilder("one"), 1, 200, 3, new int[0], new String[0], List.of(),
        new Pair(1, 2), new Object(),
    };

    private record Pair(Object left, Object right) {}

    private PatternSwitches() {}

    private static Object[] someOf(List<Object> labels, Random random) {
        List<Object> shuffled = new ArrayList<>(labels);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, random.nextInt(labels.size() + 1)).toArray();
    }

    private static int search(Object[] labels, Object value, int restart) {
        if (value == null) {
            return -1;
        }
        Object constant = value instanceof Enum<?> unit ? unit.name() : value;
        for (int index = restart; index < labels.length; index++) {
            if (labels[index] instanceof Class<?> type ? type.isInstance(value) : labels[index].equals(constant)) {
                return index;
            }
        }
        return labels.length;
    }

    private static void linkAndSwitch(Random random) throws Throwable {
        Object[] types = someOf(TYPE_LABELS, random);
        Object[] units = someOf(ENUM_LABELS, random);
        MethodHandle byType = SwitchBootstraps.typeSwitch(
                MethodHandles.lookup(), "", methodType(int.class, Object.class, int.class), types).getTarget();
        MethodHandle byUnit = SwitchBootstraps.enumSwitch(
                MethodHandles.lookup(), "", methodType(int.class, TimeUnit.class, int.class), units).getTarget();
        for (int i = 0; i < 500; i++) {
            Object value = VALUES[random.nextInt(VALUES.length)];
            int restart = random.nextInt(types.length + 1);
            Check.equal(search(types, value, restart), (int) byType.invokeExact(value, restart), value);
            TimeUnit unit = TimeUnit.values()[random.nextInt(TimeUnit.values().length)];
            Check.equal(search(units, unit, 0), (int) byUnit.invokeExact(unit, 0), unit);
        }
    }

    private static int weigh(Object tree) {
        return switch (tree) {
            case null -> 0;
            case Pair(Integer left, Integer right) when left > right -> left - right;
            case Pair(Object left, Object right) -> weigh(left) + 2 * weigh(right);
            case Integer leaf -> leaf;
            default -> 7;
        };
    }

    private static int weighByTests(Object tree) {
        if (!(tree instanceof Pair pair)) {
            return tree == null ? 0 : tree instanceof Integer leaf ? leaf : 7;
        }
        if (pair.left instanceof Integer left && pair.right instanceof Integer right && left > right) {
            return left - right;
        }
        return weighByTests(pair.left) + 2 * weighByTests(pair.right);
    }

    private static Object tree(Random random, int depth) {
        return depth == 0 || random.nextInt(4) == 0
                ? VALUES[random.nextInt(VALUES.length)]
                : new Pair(tree(random, depth - 1), tree(random, depth - 1));
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1000);
        stresser.spawn("linker", Stresser.threads(2), PatternSwitches::linkAndSwitch);
        stresser.spawn("matcher", 1, random -> {
            Object tree = tree(random, 6);
            Check.equal(weighByTests(tree), weigh(tree), tree);
        });
        stresser.finish();
    }
}
