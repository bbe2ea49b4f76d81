package bench.workloads;

import bench.Workload;

/** One thread takes a monitor that a waiting thread keeps inflated. */
public final class InflatedLock extends Workload {
    private final Object lock = new Object();
    private long balance;

    public InflatedLock() {
        Thread waiter = new Thread(this::waitForEver);
        waiter.setDaemon(true);
        waiter.start();
    }

    private void waitForEver() {
        synchronized (lock) {
            try {
                while (true) {
                    lock.wait();
                }
            } catch (InterruptedException e) {
                throw new IllegalStateException("nothing interrupts the waiter", e);
            }
        }
    }

    @Override
    public long run() {
        balance = 0;
        for (int i = 0; i < 20_000; i++) {
            synchronized (lock) {
                balance += i;
            }
        }
        return balance;
    }
}
