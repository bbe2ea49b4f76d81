package gc;

import checks.Check;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A heap that soft references fill, among garbage, is not collected over and over for that garbage alone. */
public final class SoftChurn {
    private static final int ENTRY_BYTES = 2000;
    private static final int HEAPS = 4;

    static volatile Object garbage;

    private SoftChurn() {}

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    private static long collectionsFor(Function<Object, Reference<Object>> entry) {
        List<Reference<Object>> entries = new ArrayList<>();
        long before = collections();
        for (long left = HEAPS * Runtime.getRuntime().maxMemory(); left > 0; left -= ENTRY_BYTES) {
            entries.add(entry.apply(new byte[ENTRY_BYTES]));
            garbage = new byte[ENTRY_BYTES];
        }
        return collections() - before;
    }

    public static void main(String[] args) {
        long weak = collectionsFor(WeakReference::new);
        long soft = collectionsFor(SoftReference::new);
        System.out.println(weak + " collections with weak entries, " + soft + " with soft ones");
        Check.that(soft <= 3 * weak, "soft entries take at most three times the collections of weak ones");
    }
}
