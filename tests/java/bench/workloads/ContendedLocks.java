package bench.workloads;

import bench.Workload;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Four threads that share a monitor, a lock and an atomic counter. */
public final class ContendedLocks extends Workload {
    private static final int THREADS = 4;

    private final ExecutorService pool = Executors.newFixedThreadPool(THREADS, task -> {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    });
    private final Lock lock = new ReentrantLock();
    private final AtomicLong atomic = new AtomicLong();
    private long underMonitor;
    private long underLock;

    private Void contend() {
        for (int i = 0; i < 10_000; i++) {
            synchronized (this) {
                underMonitor += i;
            }
            lock.lock();
            try {
                underLock += 3;
            } finally {
                lock.unlock();
            }
            atomic.incrementAndGet();
        }
        return null;
    }

    @Override
    public long run() throws InterruptedException, ExecutionException {
        underMonitor = 0;
        underLock = 0;
        for (Future<Void> share : pool.invokeAll(Collections.<Callable<Void>>nCopies(THREADS, this::contend))) {
            share.get();
        }
        return underMonitor + underLock + atomic.getAndSet(0);
    }
}
