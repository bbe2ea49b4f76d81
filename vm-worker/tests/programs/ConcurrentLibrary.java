import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

/** java.util.concurrent under real parallelism, and a volatile flag that a compiled loop must keep reading. */
public class ConcurrentLibrary {
    static final int THREADS = 4;
    static final ThreadLocal<int[]> OWN = ThreadLocal.withInitial(() -> new int[1]);

    final ConcurrentHashMap<Integer, Integer> map = new ConcurrentHashMap<>();
    final ConcurrentSkipListSet<Integer> sorted = new ConcurrentSkipListSet<>();
    final ConcurrentLinkedQueue<Integer> queue = new ConcurrentLinkedQueue<>();
    final AtomicLong atomic = new AtomicLong();
    final LongAdder adder = new LongAdder();
    final ReentrantLock lock = new ReentrantLock();
    final CyclicBarrier barrier = new CyclicBarrier(THREADS);
    long guarded;
    int payload;
    volatile boolean published;

    int work() throws Exception {
        for (int i = 0; i < 1500; i++) {
            if (i % 500 == 0) {
                barrier.await();
            }
            map.merge(i % 300, i, Integer::sum);
            sorted.add(i * 7 % 100);
            queue.add(i);
            adder.add(queue.remove());
            atomic.accumulateAndGet(i, Long::sum);
            OWN.get()[0]++;
            lock.lock();
            try {
                guarded += i;
            } finally {
                lock.unlock();
            }
        }
        return OWN.get()[0];
    }

    public static void main(String[] args) throws Exception {
        ConcurrentLibrary shared = new ConcurrentLibrary();
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        List<Integer> counts = new ArrayList<>();
        for (Future<Integer> result : pool.invokeAll(java.util.Collections.<Callable<Integer>>nCopies(THREADS, shared::work))) {
            counts.add(result.get());
        }
        System.out.println(List.of(counts, shared.map.hashCode(), shared.sorted.size(), shared.adder, shared.atomic, shared.guarded));

        Future<Integer> spinner = pool.submit(() -> {
            while (!shared.published) {
                Thread.onSpinWait();
            }
            return shared.payload;
        });
        BlockingQueue<Integer> channel = new ArrayBlockingQueue<>(16);
        Future<Long> consumer = pool.submit(() -> {
            long sum = 0;
            for (int value = channel.take(); value > 0; value = channel.take()) {
                sum = sum * 31 + value;
            }
            return sum;
        });
        for (int value = 1000; value >= 0; value--) {
            channel.put(value);
        }
        System.gc(); // Needs the spinning thread at a safepoint.
        shared.payload = 42;
        shared.published = true;
        System.out.println(consumer.get() + " " + spinner.get());

        System.out.println(CompletableFuture.supplyAsync(() -> 0, pool).thenApplyAsync(zero -> 1 / zero, pool)
                .handle((value, failure) -> failure.getCause().getClass().getName()).get());
        pool.shutdown();
        System.out.println(pool.awaitTermination(1, TimeUnit.HOURS));
    }
}
