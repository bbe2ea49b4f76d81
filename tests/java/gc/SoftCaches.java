package gc;

import checks.Check;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import stressctl.Stresser;

/** Softly held data gives way before the heap runs out, and what is left of it is whole. */
public final class SoftCaches {
    private static final int ENTRY_INTS = 16 * 1024;

    private SoftCaches() {}

    public static void main(String[] args) throws Throwable {
        long entries = 3 * Runtime.getRuntime().maxMemory() / (Integer.BYTES * ENTRY_INTS);
        new Stresser(600).repeat(random -> {
            List<SoftReference<int[]>> cache = new ArrayList<>();
            for (int key = 0; key < entries; key++) {
                int[] entry = new int[ENTRY_INTS];
                entry[ENTRY_INTS - 1] = key;
                cache.add(new SoftReference<>(entry));
                int probe = random.nextInt(cache.size());
                int[] cached = cache.get(probe).get();
                Check.that(cached == null || cached[ENTRY_INTS - 1] == probe, "a cached entry is whole");
            }
            long left = cache.stream().filter(entry -> !entry.refersTo(null)).count();
            Check.that(left <= entries / 3, "no more is left than the heap can hold");
        });
    }
}
