package stressctl.bench;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.IterationParams;

/** One timed stretch. Threads work untimed before and after it, so that each is timed only under the load of all. */
final class Iteration implements Team.Task {
    private static final long POLL_MILLIS = 100;
    private static final long LEAST_PATIENCE = TimeUnit.SECONDS.toNanos(1);

    private final Settings settings;
    private final Team team;
    private final IterationParams phase;
    private final boolean isSingleShot;
    private final Operation.Signal timeIsUp;
    private final AtomicInteger toStart;
    private final AtomicInteger toFinish;
    private final CountDownLatch timing = new CountDownLatch(1);
    private final CountDownLatch aborted = new CountDownLatch(1);

    Iteration(Settings settings, Team team, IterationParams phase) throws Throwable {
        this.settings = settings;
        this.team = team;
        this.phase = phase;
        isSingleShot = settings.getMode() == Mode.SingleShotTime;
        timeIsUp = Padding.create(Operation.Signal.class);
        toStart = new AtomicInteger(settings.getThreads());
        toFinish = new AtomicInteger(settings.getThreads());
    }

    void run() throws Throwable {
        long start = System.nanoTime();
        team.start(this);
        if (!isSingleShot) {
            timing.await();
            aborted.await(phase.getTime().convertTo(TimeUnit.MILLISECONDS), TimeUnit.MILLISECONDS);
            timeIsUp.isRaised = true;
        }
        long timeout = settings.getTimeout().convertTo(TimeUnit.NANOSECONDS);
        long lastTimed = System.nanoTime();
        while (!team.await(POLL_MILLIS)) {
            long now = System.nanoTime();
            if (toFinish.get() > 0) {
                lastTimed = now;
            }
            if (now - start > timeout) {
                team.interrupt(thread -> true);
            } else if (now - lastTimed > LEAST_PATIENCE + lastTimed - start) {
                // An untimed call that takes longer than the whole iteration did waits for a partner that has left.
                team.interrupt(thread -> thread.getState() == Thread.State.WAITING);
            }
        }
    }

    @Override
    public void perform(Worker worker) throws Throwable {
        try {
            keepBusy(worker, toStart);
            timing.countDown();
            worker.measure(timeIsUp);
        } catch (Throwable thrown) {
            aborted.countDown();
            timing.countDown();
            throw thrown;
        }
        try {
            keepBusy(worker, toFinish);
        } catch (InterruptedException afterItsScore) {
            return;
        }
    }

    private void keepBusy(Worker worker, AtomicInteger missing) throws Throwable {
        missing.decrementAndGet();
        while (!isSingleShot && missing.get() > 0 && aborted.getCount() > 0) {
            worker.callUntimed();
            if (Team.IS_VIRTUAL) {
                // Those that are missing may need this carrier.
                Thread.yield();
            }
        }
    }
}
