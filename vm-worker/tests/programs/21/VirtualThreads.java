// flags: --enable-preview -Djdk.virtualThreadScheduler.parallelism=2
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads park, move between carriers, and show their own frames and scoped values. */
public class VirtualThreads {
    interface Blocking {
        void run() throws InterruptedException;
    }

    static final ScopedValue<Integer> NUMBER = ScopedValue.newInstance();
    static final ThreadLocal<Integer> LOCAL = new ThreadLocal<>();
    static volatile boolean mayGoOn;

    static Thread start(Blocking body) {
        return Thread.ofVirtual().start(() -> {
            try {
                body.run();
            } catch (InterruptedException e) {
                System.out.println("interrupted, flag " + Thread.currentThread().isInterrupted());
            }
        });
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
    }

    static void joinAll(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void many() throws InterruptedException {
        CountDownLatch arrived = new CountDownLatch(2_000);
        CountDownLatch released = new CountDownLatch(1);
        AtomicLong sum = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 2_000; i++) {
            String name = "n" + i;
            threads.add(start(() -> {
                int[] own = {Integer.parseInt(name.substring(1))};
                arrived.countDown();
                released.await();
                sum.addAndGet(own[0] + name.length());
            }));
        }
        arrived.await();
        System.gc();
        released.countDown();
        joinAll(threads);
        System.out.println("sum " + sum);
    }

    static boolean keepsIdentity(Thread self, int number) {
        Thread.yield();
        return Thread.currentThread() == self && NUMBER.get() == number && LOCAL.get() == -number;
    }

    static void identity() throws InterruptedException {
        AtomicLong kept = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (int i = 1; i <= 8; i++) {
            int number = i;
            threads.add(start(() -> ScopedValue.where(NUMBER, number).run(() -> {
                Thread self = Thread.currentThread();
                LOCAL.set(-number);
                for (int round = 0; round < 1_000; round++) {
                    kept.addAndGet(keepsIdentity(self, number) ? 1 : 0);
                }
            })));
        }
        joinAll(threads);
        System.out.println("kept " + kept + " " + NUMBER.isBound());
    }

    static void handOver() throws InterruptedException {
        SynchronousQueue<Integer> queue = new SynchronousQueue<>();
        Thread producer = start(() -> {
            for (int i = 0; i < 2_000; i++) {
                queue.put(i);
            }
        });
        Thread consumer = start(() -> {
            long hash = 0;
            for (int i = 0; i < 2_000; i++) {
                hash = hash * 31 + queue.take();
            }
            System.out.println("hash " + hash);
        });
        joinAll(List.of(producer, consumer));
    }

    static List<String> methods(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(StackTraceElement::getMethodName)
                .map(name -> name.startsWith("lambda") ? "lambda" : name).toList();
    }

    static void spin(CountDownLatch spinning) {
        System.out.println(methods(new Throwable().getStackTrace()));
        System.out.println(methods(StackWalker.getInstance().walk(
                frames -> frames.map(StackWalker.StackFrame::toStackTraceElement).toArray(StackTraceElement[]::new))));
        spinning.countDown();
        while (!mayGoOn) {
            Thread.onSpinWait();
        }
    }

    static void parkUntilInterrupted() {
        while (!Thread.interrupted()) {
            LockSupport.park();
        }
    }

    static void traces() throws InterruptedException {
        CountDownLatch spinning = new CountDownLatch(1);
        Thread thread = start(() -> {
            spin(spinning);
            parkUntilInterrupted();
        });
        spinning.await();
        List<String> mounted = methods(thread.getStackTrace());
        System.out.println("mounted " + mounted.subList(mounted.indexOf("spin"), mounted.size()));
        for (StackTraceElement[] trace : Thread.getAllStackTraces().values()) {
            if (methods(trace).contains("spin")) {
                System.out.println("a carrier shows its virtual thread's frames");
            }
        }
        mayGoOn = true;
        await(thread, Thread.State.WAITING);
        System.out.println("parked " + methods(thread.getStackTrace()));
        thread.interrupt();
        thread.join();
        System.out.println("ended " + methods(thread.getStackTrace()));
    }

    static void interrupts() throws InterruptedException {
        Thread sleeper = start(() -> Thread.sleep(1_000_000));
        await(sleeper, Thread.State.TIMED_WAITING);
        sleeper.interrupt();
        sleeper.join();
        Object lock = new Object();
        CountDownLatch beforeLastWait = new CountDownLatch(1);
        Thread waiter = start(() -> {
            synchronized (lock) {
                Thread.sleep(1);
                lock.wait(1);
                System.out.println("holds " + Thread.holdsLock(lock));
                beforeLastWait.countDown();
                lock.wait();
            }
        });
        // On 21, a pinned thread also shows WAITING for a moment while it sleeps.
        beforeLastWait.await();
        await(waiter, Thread.State.WAITING);
        waiter.interrupt();
        waiter.join();
    }

    static int endless(int depth) {
        return endless(depth + 1) + 1;
    }

    static void overflow() throws InterruptedException {
        start(() -> ScopedValue.where(NUMBER, 5).run(() -> {
            try {
                endless(0);
            } catch (StackOverflowError e) {
                Thread.yield();
                System.out.println("overflowed with " + NUMBER.get());
            }
        })).join();
    }

    public static void main(String[] args) throws InterruptedException {
        start(() -> System.out.println(Thread.currentThread().getClass())).join();
        many();
        identity();
        handOver();
        traces();
        interrupts();
        overflow();
    }
}
