package stressctl.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** The threads that run a benchmark. Each keeps its {@link Worker} for the whole trial. */
final class Team {
    private static final String NAME = "benchmark";
    private static final String EXECUTOR = System.getProperty("jmh.executor", "PLATFORM");
    static final boolean IS_VIRTUAL = EXECUTOR.equals("VIRTUAL");

    interface Task {
        void perform(Worker worker) throws Throwable;
    }

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final List<BlockingQueue<Task>> orders = new ArrayList<>();
    private final Semaphore done = new Semaphore(0);
    private final AtomicReference<Throwable> failure = new AtomicReference<>();

    Team(List<Worker> workers) throws ReflectiveOperationException {
        Executor executor = executor(workers.size());
        for (Worker worker : workers) {
            BlockingQueue<Task> own = new LinkedBlockingQueue<>();
            orders.add(own);
            String name = NAME + "-" + orders.size();
            executor.execute(() -> serve(name, worker, own, workers.size()));
        }
    }

    /** The one that JMH's property asks for. */
    private static Executor executor(int size) throws ReflectiveOperationException {
        switch (EXECUTOR) {
            case "PLATFORM":
                return task -> {
                    Thread thread = new Thread(task);
                    thread.setDaemon(true);
                    thread.start();
                };
            case "VIRTUAL":
                return (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            case "FJP":
                return new ForkJoinPool(size);
            case "CUSTOM":
                String name = Objects.requireNonNull(System.getProperty("jmh.executor.class"), "no jmh.executor.class");
                Class<?> custom = Class.forName(name);
                return (Executor) custom.getConstructor(int.class, String.class).newInstance(size, NAME);
            default:
                throw new IllegalArgumentException("jmh.executor is PLATFORM, VIRTUAL, FJP or CUSTOM, not " + EXECUTOR);
        }
    }

    private void serve(String name, Worker worker, BlockingQueue<Task> own, int size) {
        Thread.currentThread().setName(name);
        threads.add(Thread.currentThread());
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
        boolean isDone = done.tryAcquire(orders.size(), millis, TimeUnit.MILLISECONDS);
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
