package bench.workloads;

import bench.Workload;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Monitors and locks that only one thread ever takes, some of them on objects that do not escape. */
public final class UncontendedLocks extends Workload {
    private final Lock lock = new ReentrantLock();
    private long balance;

    private synchronized void deposit(int amount) {
        balance += amount;
    }

    private synchronized void transfer(int amount) {
        deposit(amount);
        deposit(-amount / 2);
    }

    @Override
    public long run() {
        balance = 0;
        for (int i = 0; i < 5000; i++) {
            transfer(i);
            lock.lock();
            try {
                balance += new StringBuffer().append('x').append(i).length();
            } finally {
                lock.unlock();
            }
        }
        return balance;
    }
}
