package stressctl.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** The threads that run a benchmark. Each keeps its {@link Worker} for the whole trial. */
final class Team {
    private static final String EXECUTOR = System.getProperty("jmh.executor", "PLATFORM");
    static final boolean IS_VIRTUAL = EXECUTOR.equals("VIRTUAL");

    interface Task {
        void perform(Worker worker) throws Throwable;
    }

    private final List<Thread> threads = new ArrayList<>();
    private final List<BlockingQueue<Task>> orders = new ArrayList<>();
    private final Semaphore done = new Semaphore(0);
    private final AtomicReference<Throwable> failure = new AtomicReference<>();

    Team(List<Worker> workers) throws ReflectiveOperationException {
        ThreadFactory factory = factory();
        for (Worker worker : workers) {
            BlockingQueue<Task> own = new LinkedBlockingQueue<>();
            Thread thread = factory.newThread(() -> serve(worker, own, workers.size()));
            orders.add(own);
            threads.add(thread);
            thread.setName("benchmark-" + threads.size());
            thread.setDaemon(true);
            thread.start();
        }
    }

    private static ThreadFactory factory() throws ReflectiveOperationException {
        if (IS_VIRTUAL) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        }
        if (!EXECUTOR.equals("PLATFORM")) {
            throw new IllegalArgumentException("jmh.executor is PLATFORM or VIRTUAL here, not " + EXECUTOR);
        }
        return Thread::new;
    }

    private void serve(Worker worker, BlockingQueue<Task> own, int size) {
        try {
            while (true) {
                next(own).perform(worker);
                done.release();
            }
        } catch (Throwable thrown) {
            failure.compareAndSet(null, thrown);
            // The others may be waiting for this thread, so nobody waits for them.
            done.release(size);
        }
    }

    /** An interrupt that the last task left behind ends here. */
    private static Task next(BlockingQueue<Task> own) {
        while (true) {
            try {
                Task task = own.take();
                Thread.interrupted();
                return task;
            } catch (InterruptedException leftBehind) {
                continue;
            }
        }
    }

    void run(Task task) throws Throwable {
        start(task);
        await(Long.MAX_VALUE);
    }

    void start(Task task) {
        for (BlockingQueue<Task> own : orders) {
            own.add(task);
        }
    }

    /** Whether all have done their task in that time. It throws the first failure. */
    boolean await(long millis) throws Throwable {
        boolean isDone = done.tryAcquire(threads.size(), millis, TimeUnit.MILLISECONDS);
        if (failure.get() != null) {
            throw failure.get();
        }
        return isDone;
    }

    void interrupt(Predicate<Thread> isStuck) {
        for (Thread thread : threads) {
            if (isStuck.test(thread)) {
                thread.interrupt();
            }
        }
    }
}
