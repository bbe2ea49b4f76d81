package runtime;

import checks.Check;
import checks.Garbage;
import checks.Together;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import stressctl.Stresser;

/**
 * Transfers between accounts under nested monitors lose no money, while the monitors inflate and their objects move.
 */
public final class MonitorContention {
    private static final class Account {
        long balance;
        Thread user;

        synchronized void add(long amount, boolean dawdles) {
            Check.same(null, user, "the other thread inside the monitor");
            user = Thread.currentThread();
            long before = balance;
            if (dawdles) {
                Thread.yield();
            }
            balance = before + amount;
            user = null;
        }
    }

    private final Account[] accounts = Stream.generate(Account::new).limit(6).toArray(Account[]::new);

    private MonitorContention() {}

    private void transfer(Random random) {
        int low = random.nextInt(accounts.length);
        int high = low + random.nextInt(accounts.length - low);
        int amount = random.nextInt(1000);
        try {
            synchronized (accounts[low]) {
                synchronized (accounts[high]) {
                    accounts[low].add(-amount, amount < 5);
                    accounts[high].add(amount, false);
                    if (amount > 990) {
                        throw new IllegalStateException("leaves both monitors abruptly");
                    }
                }
            }
        } catch (IllegalStateException expected) {
            Check.that(!Thread.holdsLock(accounts[low]) && !Thread.holdsLock(accounts[high]),
                    "an exception releases the locks");
        }
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1200);
        Garbage.during(stresser);
        stresser.repeat(random -> {
            // New accounts each round, so that thin locks keep being inflated under contention.
            MonitorContention bank = new MonitorContention();
            Together.run(Stresser.threads(4), index -> {
                Random own = Stresser.random();
                for (int i = 0; i < 3000; i++) {
                    bank.transfer(own);
                }
            });
            Check.equal(0, Arrays.stream(bank.accounts).mapToLong(account -> account.balance).sum(),
                    "the sum of all balances");
        });
    }
}
