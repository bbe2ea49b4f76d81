import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Closing a scope stops every thread that reads its memory, although all run the same code, and that has checked the
 * scope only before its loop. Reflection keeps javac from warning of the incubator.
 */
public class SharedScope {
    static final int READERS = 4;
    static final AtomicInteger REFUSED = new AtomicInteger();
    static volatile long sink;

    static long read(ByteBuffer buffer, long[] progress, long count) {
        long sum = 0;
        for (long i = 0; i < count; i++) {
            sum += buffer.get((int) i & 0xfff);
            progress[0] = i;
        }
        return sum;
    }

    static Thread startReader(ByteBuffer buffer) throws InterruptedException {
        long[] progress = {0};
        Thread reader = new Thread(() -> {
            try {
                sink = read(buffer, progress, Long.MAX_VALUE);
            } catch (IllegalStateException closed) {
                REFUSED.incrementAndGet();
            }
        });
        reader.setDaemon(true);
        reader.start();
        while (progress[0] < 1000) Thread.sleep(1);
        return reader;
    }

    public static void main(String[] args) throws Exception {
        Class<?> scopes = Class.forName("jdk.incubator.foreign.ResourceScope");
        Class<?> segments = Class.forName("jdk.incubator.foreign.MemorySegment");
        Object scope = scopes.getMethod("newSharedScope").invoke(null);
        // So large that freeing it unmaps it.
        Object segment = segments.getMethod("allocateNative", long.class, scopes).invoke(null, 64L << 20, scope);
        ByteBuffer buffer = (ByteBuffer) segments.getMethod("asByteBuffer").invoke(segment);
        for (int i = 0; i < 8000; i++) sink = read(buffer, new long[1], 50);
        Thread[] readers = new Thread[READERS];
        for (int i = 0; i < READERS; i++) readers[i] = startReader(buffer);
        while ((Boolean) scopes.getMethod("isAlive").invoke(scope)) {
            try {
                scopes.getMethod("close").invoke(scope);
            } catch (InvocationTargetException inUse) {
                Thread.yield();
            }
        }
        for (Thread reader : readers) reader.join();
        System.out.println(REFUSED + " refused");
    }
}
