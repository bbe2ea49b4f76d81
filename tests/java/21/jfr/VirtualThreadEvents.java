package jfr;

import checks.Check;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedThread;

/** An event names the virtual thread that made it and not its carrier, and a pinned thread says why it is. */
public final class VirtualThreadEvents {
    @Name("test.Step")
    static final class Step extends Event {
        long threadId;
    }

    private static final class Pinning {
        static {
            LockSupport.parkNanos(5_000_000);
        }
    }

    private static final class PinnedWait {
        static {
            waitAndContend();
        }
    }

    private VirtualThreadEvents() {}

    /** The notifier keeps the lock until the waiter has had time to block on it. */
    private static void waitAndContend() {
        Object lock = new Object();
        synchronized (lock) {
            Thread.ofPlatform().start(() -> {
                synchronized (lock) {
                    lock.notify();
                    LockSupport.parkNanos(20_000_000);
                }
            });
            try {
                lock.wait(5);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private static void steps() {
        for (int i = 0; i < 20; i++) {
            Step step = new Step();
            step.threadId = Thread.currentThread().threadId();
            Thread.yield();
            step.commit();
        }
    }

    private static void waitInMonitor() {
        int[] lock = {};
        synchronized (lock) {
            try {
                lock.wait(5);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private static List<RecordedEvent> of(Thread thread, String name, List<RecordedEvent> events) {
        return Recordings.named(name, events).stream()
                .filter(event -> event.getThread().getJavaThreadId() == thread.threadId()).toList();
    }

    public static void main(String[] args) throws Throwable {
        Thread.Builder builder = Thread.ofVirtual().name("worker-", 0);
        List<Thread> threads = List.of(builder.unstarted(VirtualThreadEvents::steps),
                builder.unstarted(VirtualThreadEvents::steps), builder.unstarted(() -> new Pinning()),
                builder.unstarted(VirtualThreadEvents::waitInMonitor), builder.unstarted(() -> new PinnedWait()));
        List<RecordedEvent> events = Recordings.during(() -> {
            threads.forEach(Thread::start);
            for (Thread thread : threads) {
                thread.join();
            }
        }, "test.Step", "jdk.VirtualThreadStart", "jdk.VirtualThreadEnd", "jdk.VirtualThreadPinned", "jdk.JavaMonitorWait");

        for (Thread thread : threads) {
            RecordedThread started = Recordings.only("starts", of(thread, "jdk.VirtualThreadStart", events)).getThread();
            Check.that(started.isVirtual(), "the thread is recorded as virtual");
            Check.alike(thread.getName(), started.getJavaName(), "its name");
            Check.alike("VirtualThreads", started.getThreadGroup().getName(), "its group");
            Recordings.only("ends", of(thread, "jdk.VirtualThreadEnd", events));
        }
        for (Thread stepper : threads.subList(0, 2)) {
            List<RecordedEvent> steps = of(stepper, "test.Step", events);
            Check.equal(20, steps.stream().filter(step -> step.getLong("threadId") == stepper.threadId()).count(), "steps");
            Check.alike("jdk.internal.vm.Continuation",
                    steps.getFirst().getStackTrace().getFrames().getLast().getMethod().getType().getName(), "the oldest frame");
        }
        Recordings.only("waits", Recordings.naming("monitorClass", int[].class,
                of(threads.get(3), "jdk.JavaMonitorWait", events)));

        RecordedEvent pinned = Recordings.only("pins", of(threads.get(2), "jdk.VirtualThreadPinned", events));
        if (Runtime.version().feature() >= 24) {
            Check.alike("LockSupport.park", pinned.getString("blockingOperation"), "the operation");
            Check.alike("VM call to " + Pinning.class.getName() + ".<clinit> on stack", pinned.getString("pinnedReason"),
                    "the reason");
            Check.that(!pinned.getThread("carrierThread").isVirtual(), "the carrier is a platform thread");
            List<RecordedEvent> waitersPins = of(threads.get(4), "jdk.VirtualThreadPinned", events).stream()
                    .filter(event -> event.getStackTrace().getFrames().get(0).getMethod().getName().startsWith("wait")).toList();
            Check.alike("Object.wait", Recordings.only("pins in a wait", waitersPins).getString("blockingOperation"), "its operation");
        }
    }
}
