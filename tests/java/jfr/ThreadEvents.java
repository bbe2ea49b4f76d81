package jfr;

import checks.Await;
import checks.Check;
import checks.Together;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedThread;

/** A running thread is sampled, and one that waits reports what it waited for. */
public final class ThreadEvents {
    private static final class Lock {}

    private ThreadEvents() {}

    private static void spin(AtomicBoolean isDone) {
        while (!isDone.get()) {
            Thread.onSpinWait();
        }
    }

    private static boolean showsSpinner(RecordedEvent sample) {
        RecordedThread thread = sample.getThread("sampledThread");
        return thread != null && "spinner".equals(thread.getJavaName())
                && Recordings.callers(sample, 3).contains("spin");
    }

    private static void samples() throws Throwable {
        AtomicBoolean isDone = new AtomicBoolean();
        Thread spinner = Together.background("spinner", () -> spin(isDone));
        List<RecordedEvent> samples = List.of();
        // The test's timeout ends the search.
        while (samples.stream().noneMatch(ThreadEvents::showsSpinner)) {
            try (Recording recording = new Recording()) {
                recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
                samples = Recordings.during(() -> Thread.sleep(100), recording);
            }
        }
        isDone.set(true);
        spinner.join();
        samples.forEach(sample -> Check.alike("STATE_RUNNABLE", sample.getString("state"), "a sampled thread's state"));
    }

    private static void waitInEveryWay(Lock lock) throws InterruptedException {
        Thread.sleep(1);
        LockSupport.parkNanos(lock, 2_000_000);
        synchronized (lock) {
            lock.wait(3);
        }
    }

    private static void waits() throws Throwable {
        Lock lock = new Lock();
        // The waiter must not block on loading a class.
        waitInEveryWay(lock);
        List<RecordedEvent> all = Recordings.during(() -> {
            Thread waiter;
            synchronized (lock) {
                waiter = Together.background("waiter", () -> waitInEveryWay(lock));
                Await.state(waiter, Thread.State.BLOCKED);
            }
            waiter.join();
        }, "jdk.ThreadStart", "jdk.ThreadSleep", "jdk.ThreadPark", "jdk.JavaMonitorEnter", "jdk.JavaMonitorWait");
        List<RecordedEvent> events = all.stream()
                .filter(event -> event.getThread() != null && "waiter".equals(event.getThread().getJavaName()))
                .toList();

        String main = Thread.currentThread().getName();
        RecordedEvent start = Recordings.only("the start", Recordings.named("jdk.ThreadStart", events));
        Check.alike(main, start.getThread("parentThread").getJavaName(), "the parent");
        RecordedEvent sleep = Recordings.only("the sleep", Recordings.named("jdk.ThreadSleep", events));
        // The VM writes this event on 17. The library's own starts in Thread's frames on 21, and below them on 25.
        int release = Runtime.version().feature();
        List<String> sleeper = release < 19 ? List.of("sleep", "waitInEveryWay")
                : release < 23 ? List.of("afterSleep", "sleep", "waitInEveryWay") : List.of("waitInEveryWay");
        Check.alike(sleeper, Recordings.callers(sleep, sleeper.size()), "where it slept");
        RecordedEvent park = Recordings.only("the park", Recordings.naming("parkedClass", Lock.class, events));
        Check.alike(Duration.ofMillis(2), park.getDuration("timeout"), "how long it meant to park");
        List<RecordedEvent> onLock = Recordings.naming("monitorClass", Lock.class, events);
        RecordedEvent entry = Recordings.only("the entry", Recordings.named("jdk.JavaMonitorEnter", onLock));
        Check.alike(main, entry.getThread("previousOwner").getJavaName(), "the lock's owner");
        RecordedEvent wait = Recordings.only("the wait", Recordings.named("jdk.JavaMonitorWait", onLock));
        Check.alike(Duration.ofMillis(3), wait.getDuration("timeout"), "how long it meant to wait");
    }

    public static void main(String[] args) throws Throwable {
        samples();
        waits();
    }
}
