package gc;

import checks.Check;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import stressctl.Stresser;

/** Threads that fill the heap get an OutOfMemoryError, keep what they had, and can use the heap again afterwards. */
public final class OutOfMemoryRecovery {
    private static final class Block {
        final Block previous;
        final long[] payload;

        Block(Block previous, int longs, long position) {
            this.previous = previous;
            payload = new long[longs];
            payload[longs - 1] = position;
        }
    }

    private OutOfMemoryRecovery() {}

    /** The bytes that fitted, or -1 if the chain was damaged. It allocates nothing once the heap is full. */
    private static long fill(int longs) {
        Block last = null;
        long count = 0;
        try {
            while (true) {
                last = new Block(last, longs, count);
                count++;
            }
        } catch (OutOfMemoryError full) {
            long position = count;
            while (last != null && last.payload[longs - 1] == position - 1) {
                last = last.previous;
                position--;
            }
            return position == 0 ? count * longs * Long.BYTES : -1;
        }
    }

    private static void fillInParallel(int longs) throws InterruptedException {
        Thread[] threads = new Thread[Stresser.threads(2)];
        long[] fitted = new long[threads.length];
        AtomicInteger started = new AtomicInteger();
        AtomicInteger ended = new AtomicInteger();
        for (int i = 0; i < threads.length; i++) {
            int index = i;
            // A thread's start and end allocate, so none is at either while another has the heap full.
            threads[i] = new Thread(() -> {
                meet(started, threads.length + 1);
                fitted[index] = fill(longs);
                meet(ended, threads.length);
            });
            threads[i].start();
        }
        meet(started, threads.length + 1);
        for (int i = 0; i < threads.length; i++) {
            threads[i].join();
            Check.that(fitted[i] >= 0, "a thread's data is whole after the error");
        }
    }

    private static void meet(AtomicInteger arrived, int parties) {
        arrived.incrementAndGet();
        do {
            Thread.yield();
        } while (arrived.get() < parties);
    }

    public static void main(String[] args) throws Throwable {
        long heap = Runtime.getRuntime().maxMemory();
        new Stresser(1000).repeat(random -> {
            Check.fails(OutOfMemoryError.class, "an array as large as the heap",
                    () -> Arrays.fill(new byte[(int) heap], (byte) 1));
            Check.fails(OutOfMemoryError.class, "the longest array", () -> Arrays.fill(new long[Integer.MAX_VALUE], 1));
            int longs = 32 << random.nextInt(10);
            long fitted = fill(longs);
            // A copying collector keeps half of the heap in reserve.
            Check.that(fitted > heap / 4 && fitted < heap, "a fair part of the heap can be filled, and survives");
            fillInParallel(longs);
        });
    }
}
