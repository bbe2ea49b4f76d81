package gc;

import checks.Check;
import checks.Garbage;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Random;
import stressctl.Stresser;

/** Hot code stores young objects far apart in a large old array, which a young collection does not scan whole. */
public final class SparseStores {
    private record Entry(int id) {}

    private static final int LENGTH = 300_000;
    private static final int WAYS = 6;
    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Entry[].class);

    private final Entry[] table = new Entry[LENGTH];
    private final int[] ids = new int[LENGTH];
    private int lastId;

    private SparseStores() {}

    private Entry entryFor(int index) {
        ids[index] = ++lastId;
        return new Entry(lastId);
    }

    private void store(int near, int far, int way) {
        Entry[] entries = table;
        Entry first = entryFor(near);
        Entry second = entryFor(far);
        // Two stores with nothing between them, where the second might be taken for remembered already.
        entries[near] = first;
        switch (way) {
            case 0 -> entries[far] = second;
            case 1 -> ELEMENT.setVolatile(entries, far, second);
            case 2 -> ELEMENT.getAndSet(entries, far, second);
            case 3 -> ELEMENT.compareAndSet(entries, far, entries[far], second);
            case 4 -> System.arraycopy(new Entry[] {second}, 0, entries, far, 1);
            default -> System.arraycopy(new Object[] {second}, 0, entries, far, 1);
        }
    }

    private void round(Random random) {
        for (int i = 0; i < 300; i++) {
            store(random.nextInt(LENGTH), random.nextInt(LENGTH), random.nextInt(WAYS));
        }
        Garbage.allocate(16 * 1024);
        for (int index = 0; index < LENGTH; index++) {
            Check.equal(ids[index], table[index] == null ? 0 : table[index].id(), "an entry");
        }
    }

    public static void main(String[] args) throws Throwable {
        SparseStores stores = new SparseStores();
        for (int i = 0; i < 30_000; i++) {
            stores.store(i % 100, i % 77, i % WAYS);
        }
        System.gc();
        new Stresser(1000).repeat(stores::round);
    }
}
