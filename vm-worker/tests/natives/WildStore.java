import jdk.internal.misc.Unsafe;

/** Stores to a bad address once the method that stores is compiled. */
public class WildStore {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    static void store(long address) {
        UNSAFE.putInt(address, 1);
    }

    public static void main(String[] args) {
        long valid = UNSAFE.allocateMemory(4);
        for (int turn = 0; turn < 30_000; turn++) {
            store(valid);
        }
        store(24);
    }
}
