package vthreads;

import checks.Await;
import checks.Check;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import stressctl.Stresser;

/** Far more threads than there are carriers own a monitor each, and as many are blocked on those. */
public final class ParkedOwners {
    private ParkedOwners() {}

    public static void main(String[] args) throws Throwable {
        int count = Stresser.iterations(3000);
        int[][] locks = Stream.generate(() -> new int[1]).limit(count).toArray(int[][]::new);
        CountDownLatch owning = new CountDownLatch(count);
        CountDownLatch released = new CountDownLatch(1);
        Crowd owners = Crowd.virtual(count, index -> {
            synchronized (locks[index]) {
                owning.countDown();
                released.await();
                Check.that(Thread.holdsLock(locks[index]), "a thread keeps its monitor");
                Check.that(!Thread.holdsLock(locks[(index + 1) % count]), "a thread holds no other's monitor");
                locks[index][0] = 1;
            }
        });
        owning.await();
        Crowd contenders = Crowd.virtual(count, index -> {
            synchronized (locks[index]) {
                Check.equal(1, locks[index][0], "what the owner has written");
            }
        });
        for (Thread contender : contenders.threads()) {
            Await.state(contender, Thread.State.BLOCKED);
        }
        System.gc();
        released.countDown();
        owners.join();
        contenders.join();
    }
}
