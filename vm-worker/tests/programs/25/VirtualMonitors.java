// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads hold, enter and wait in monitors. They have one carrier, so the program hangs if any of it pins. */
public class VirtualMonitors {
    interface Blocking {
        void run() throws InterruptedException;
    }

    static final class Account {
        long balance;
        int turn;

        /** What is computed before the monitor is entered must survive in registers of both kinds. */
        double deposit(long amount, double rate) {
            long fee = amount * 3 + 1;
            double interest = rate * amount;
            synchronized (this) {
                long before = balance;
                Thread.yield();
                balance = before + fee;
            }
            return interest + fee;
        }

        synchronized void withdraw(long amount) {
            long before = balance;
            Thread.yield();
            balance = before - amount;
        }

        synchronized void takeTurn(int own, int players) throws InterruptedException {
            while (turn % players != own) {
                wait();
            }
            turn++;
            notifyAll();
        }
    }

    static Thread start(String name, Blocking body) {
        return Thread.ofVirtual().name(name).start(() -> {
            try {
                body.run();
            } catch (InterruptedException e) {
                System.out.println(name + " interrupted, flag " + Thread.currentThread().isInterrupted());
            }
        });
    }

    static Thread await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
        return thread;
    }

    static void joinAll(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void contention() throws InterruptedException {
        Account account = new Account();
        double[] sums = new double[4];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < sums.length; i++) {
            int own = i;
            threads.add(start("client", () -> {
                for (int round = 0; round < 1_500; round++) {
                    sums[own] += account.deposit(round + own, 0.25);
                    account.withdraw(own);
                    if (round % 10 == 0) {
                        account.takeTurn(own, sums.length);
                    }
                }
            }));
        }
        for (int round = 0; round < 100; round++) {
            account.withdraw(1);
        }
        joinAll(threads);
        System.out.println(account.balance + " " + account.turn + " " + Arrays.toString(sums));
    }

    static void nested(Object lock, int depth, Blocking innermost) throws InterruptedException {
        synchronized (lock) {
            if (depth > 1) {
                nested(lock, depth - 1, innermost);
            } else {
                innermost.run();
            }
        }
    }

    static void parkUntilInterrupted() {
        while (!Thread.interrupted()) {
            LockSupport.park();
        }
    }

    /** The next thread on the carrier must not pass for the owner. */
    static void ownership() throws InterruptedException {
        Object lock = new Object();
        Thread owner = await(start("owner", () -> nested(lock, 200, () -> {
            parkUntilInterrupted();
            System.out.println("owner holds " + Thread.holdsLock(lock));
        })), Thread.State.WAITING);
        Thread other = await(start("other", () -> {
            System.out.println("other holds " + Thread.holdsLock(lock));
            nested(lock, 1, () -> System.out.println("other entered"));
        }), Thread.State.BLOCKED);
        System.out.println(other.getStackTrace()[0].getMethodName());
        System.gc();
        owner.interrupt();
        joinAll(List.of(owner, other));
    }

    static void waiting() throws InterruptedException {
        Object lock = new Object();
        start("timed", () -> nested(lock, 150, () -> lock.wait(2))).join();
        Thread waiter = await(start("waiter", () -> nested(lock, 2, () -> {
            lock.wait(1_000_000);
            System.out.println("notified, flag " + Thread.interrupted());
            lock.wait();
        })), Thread.State.TIMED_WAITING);
        System.out.println(waiter.getStackTrace()[0].getMethodName());
        synchronized (lock) {
            lock.notify();
            System.out.println(waiter.getState());
            waiter.interrupt();
        }
        await(waiter, Thread.State.WAITING);
        synchronized (lock) {
            waiter.interrupt();
            await(waiter, Thread.State.BLOCKED);
            System.gc();
        }
        waiter.join();
    }

    static void dump() throws InterruptedException, IOException {
        Object held = new StringBuilder();
        Object waitedIn = new Account();
        List<Thread> threads = List.of(
                await(start("dumped-waiter", () -> nested(held, 1, () -> nested(waitedIn, 1, waitedIn::wait))),
                        Thread.State.WAITING),
                await(start("dumped-blocked", () -> nested(held, 1, Thread::yield)), Thread.State.BLOCKED));
        Path file = Path.of("threads.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        // HotSpot does not say what an unmounted thread waits in, and its line for a blocked one depends on the tier.
        Arrays.stream(Files.readString(file).replaceAll(".*- waiting on .*\n", "").split("\n\n")).filter(entry -> entry.contains("\"dumped-"))
                .map(entry -> entry.replaceAll("#\\d+|@\\w+>|:\\d+\\)|\\d{4}-\\S+", "")).sorted().forEach(System.out::println);
        Files.delete(file);
        nested(waitedIn, 1, waitedIn::notify);
        joinAll(threads);
    }

    public static void main(String[] args) throws InterruptedException, IOException {
        contention();
        ownership();
        waiting();
        dump();
    }
}
