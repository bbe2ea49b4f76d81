package mlvm;

import bytecode.ByteLoader;
import checks.Check;
import checks.Garbage;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import stressctl.Stresser;

/** Threads that define the same bytes as hidden classes each get a class of their own: name, statics and class data. */
public final class ParallelHiddenClasses {
    public static final class Counter implements LongSupplier {
        private static long next;

        static {
            try {
                next = MethodHandles.classData(MethodHandles.lookup(), "_", Long.class);
            } catch (IllegalAccessException cause) {
                throw new AssertionError(cause);
            }
        }

        @Override
        public long getAsLong() {
            return next++;
        }
    }

    private ParallelHiddenClasses() {}

    public static void main(String[] args) throws Throwable {
        byte[] bytes = ByteLoader.bytesOf(Counter.class);
        Lookup lookup = MethodHandles.lookup();
        // A name need be unique only while its class lives.
        Map<String, Class<?>> kept = new ConcurrentHashMap<>();
        Stresser stresser = new Stresser(1000);
        Garbage.during(stresser);
        stresser.spawn("definer", 4, random -> {
            long start = random.nextLong();
            Class<?> hidden = lookup.defineHiddenClassWithClassData(bytes, start, random.nextBoolean()).lookupClass();
            String name = hidden.getName();
            Check.that(hidden.isHidden() && name.startsWith(Counter.class.getName() + "/"),
                    "the class is named as a hidden one");
            Check.that((kept.size() < 2000 ? kept.put(name, hidden) : kept.get(name)) == null, "the name is new");
            Check.fails(ClassNotFoundException.class, name, () -> Class.forName(name));
            LongSupplier counter = ByteLoader.instantiate(hidden, LongSupplier.class);
            for (int i = 0; i < 100; i++) {
                Check.equal(start + i, counter.getAsLong(), "the class's own counter");
            }
        });
        stresser.finish();
    }
}
