import java.util.concurrent.CountDownLatch;

/** Lets inspector.c look at it, which prints what it finds. */
public class Inspected {
    static final class Node {
        int weight = 3;
        Node next;
        String name = "n\u0101me";
    }

    static native void describe(Class<?> type);

    static native void describe(Thread thread);

    static native void tag(Object object, long tag);

    static native void walk(Object start, Class<?> type);

    static native void awaitFreed(int count);

    static native void waitInRawMonitor();

    static native void refusals();

    private static native int wrapped_answer();

    static int answer() {
        return wrapped_answer() + 1;
    }

    public static void main(String[] arguments) throws Exception {
        describe(Node.class);
        describe(Node[].class);
        Node kept = new Node();
        kept.next = new Node();
        tag(kept, 1);
        tag(kept.next, 2);
        tag(kept.name, 3);
        tag(new Object(), 10);
        tag(new int[3], 20);
        awaitFreed(2);
        walk(kept, Node.class);
        threads();
        refusals();
        System.exit(answer() == 42 && kept.next != null ? 0 : 1);
    }

    private static void threads() throws InterruptedException {
        Object lock = new Object();
        CountDownLatch hasLeftRawMonitor = new CountDownLatch(1);
        Thread worker = new Thread(() -> {
            waitInRawMonitor();
            synchronized (Inspected.class) {
                hasLeftRawMonitor.countDown();
                synchronized (lock) {
                    lock.notify();
                }
            }
        }, "worker");
        describe(worker);
        synchronized (lock) {
            worker.start();
            worker.interrupt();
            hasLeftRawMonitor.await();
            while (worker.getState() != Thread.State.BLOCKED || !worker.getStackTrace()[0].getMethodName().startsWith("lambda")) {
                Thread.sleep(1);
            }
            describe(worker);
        }
        worker.join();
        describe(worker);
    }
}
