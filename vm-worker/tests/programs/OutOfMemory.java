// flags: -Xmx32m
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

/** A program recovers from OutOfMemoryError, and soft references are cleared before it is thrown. */
public class OutOfMemory {
    static final int MEGABYTE = 1 << 20;

    record Link(Link next, long[] payload) {}

    static Object sink;

    static void fill(int words) {
        Link chain = null;
        while (true) {
            chain = new Link(chain, new long[words]);
            sink = chain;
        }
    }

    static void exhaust(String title, Runnable allocation) {
        try {
            allocation.run();
            System.out.println(title + ": fitted");
        } catch (OutOfMemoryError e) {
            sink = null;
            System.out.println(title + ": out of memory, then " + new byte[4 * MEGABYTE].length + " bytes fit");
        }
    }

    public static void main(String[] args) {
        System.out.println("limit kept: " + (Runtime.getRuntime().maxMemory() <= 32 * MEGABYTE));
        exhaust("one array", () -> sink = new byte[64 * MEGABYTE]);
        exhaust("longest array", () -> sink = new long[Integer.MAX_VALUE]);
        exhaust("size overflows 32 bits", () -> sink = new Object[1 << 30]);
        exhaust("dimensions", () -> sink = new int[64][MEGABYTE]);
        exhaust("large objects", () -> fill(100_000));

        SoftReference<byte[]> cache = new SoftReference<>(new byte[MEGABYTE]);
        exhaust("small objects", () -> fill(500));
        System.out.println("soft reference cleared: " + (cache.get() == null));

        exhaust("softly held", () -> {
            List<SoftReference<byte[]>> held = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                held.add(new SoftReference<>(new byte[MEGABYTE]));
            }
        });
        exhaust("garbage", () -> {
            for (int i = 0; i < 200; i++) {
                sink = new byte[MEGABYTE];
            }
        });
    }
}
