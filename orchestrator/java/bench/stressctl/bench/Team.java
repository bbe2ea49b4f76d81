package stressctl.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The threads that run a benchmark. Each keeps its own objects for the whole trial. */
final class Team {
    interface Task {
        double run(Object[] objects) throws Throwable;
    }

    private final List<BlockingQueue<Task>> orders = new ArrayList<>();
    /** A task's result, or what it threw. */
    private final BlockingQueue<Object> replies = new LinkedBlockingQueue<>();

    /** Each thread starts with a copy of {@code shared}. */
    Team(int size, Object[] shared) {
        for (int number = 1; number <= size; number++) {
            BlockingQueue<Task> own = new LinkedBlockingQueue<>();
            orders.add(own);
            Thread thread = new Thread(() -> serve(own, shared.clone()), "benchmark-" + number);
            thread.setDaemon(true);
            thread.start();
        }
    }

    private void serve(BlockingQueue<Task> own, Object[] objects) {
        try {
            while (true) {
                replies.add(own.take().run(objects));
            }
        } catch (Throwable thrown) {
            replies.add(thrown);
        }
    }

    void start(Task task) {
        for (BlockingQueue<Task> own : orders) {
            own.add(task);
        }
    }

    /** Each thread's result. The first failure is thrown at once, since the others may be waiting for that thread. */
    double[] await() throws Throwable {
        double[] results = new double[orders.size()];
        for (int i = 0; i < results.length; i++) {
            Object reply = replies.take();
            if (reply instanceof Throwable) {
                throw (Throwable) reply;
            }
            results[i] = (Double) reply;
        }
        return results;
    }
}
