package mlvm;

import static java.lang.invoke.MethodType.methodType;

import bytecode.Indy;
import checks.Check;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import stressctl.Stresser;

/**
 * A site that relinks itself from inside its own calls, as a dynamic language's does, always finds the right method.
 */
public final class InlineCaches {
    interface Sizer {
        int size(Object receiver) throws Throwable;
    }

    static final class Cache extends MutableCallSite {
        private static final MethodHandle MISS = Handles.of(Cache.class, "miss");
        private static final MethodHandle HAS_CLASS = Handles.of(Cache.class, "hasClass");

        private final String selector;
        private final int capacity;
        private int depth;

        Cache(String selector, MethodType type, int capacity) {
            super(type);
            this.selector = selector;
            this.capacity = capacity;
            setTarget(MISS.bindTo(this));
        }

        static boolean hasClass(Class<?> expected, Object receiver) {
            return receiver.getClass() == expected;
        }

        synchronized int miss(Object receiver) throws Throwable {
            Class<?> seen = receiver.getClass();
            MethodHandle method =
                    MethodHandles.publicLookup().findVirtual(seen, selector, methodType(int.class)).asType(type());
            MethodHandle otherwise = depth++ % capacity == 0 ? MISS.bindTo(this) : getTarget();
            setTarget(MethodHandles.guardWithTest(HAS_CLASS.bindTo(seen), method, otherwise));
            return (int) method.invokeExact(receiver);
        }
    }

    /** No two share a method, and each one's size is its index. */
    private static final Object[] RECEIVERS = {
        new ArrayList<>(), new HashSet<>(List.of(1)), new ArrayDeque<>(List.of(1, 2)),
        new TreeMap<>(Map.of(1, 1, 2, 2, 3, 3)), new PriorityQueue<>(List.of(1, 2, 3, 4)),
    };

    private InlineCaches() {}

    static CallSite link(Lookup caller, String name, MethodType type, int capacity) {
        return new Cache(name, type, capacity);
    }

    public static void main(String[] args) throws Throwable {
        Sizer sizer = new Indy(MethodHandles.lookup(), "link").implementing(Sizer.class, "size", 3);
        Stresser stresser = new Stresser(1000);
        stresser.spawn("caller", 2, random -> {
            int first = random.nextInt(RECEIVERS.length);
            int kinds = 1 + random.nextInt(2);
            for (int i = 0; i < 20_000 && (i % 64 != 63 || stresser.isRunning()); i++) {
                int index = (first + i % kinds) % RECEIVERS.length;
                Check.equal(index, sizer.size(RECEIVERS[index]), "the receiver's size");
            }
        });
        stresser.finish();
    }
}
