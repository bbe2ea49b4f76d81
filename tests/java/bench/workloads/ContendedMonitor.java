package bench.workloads;

import bench.Workload;
import java.util.stream.Stream;

/** Four threads that do little but take one monitor. */
public final class ContendedMonitor extends Workload {
    private long balance;

    private void contend() {
        for (int i = 0; i < 200_000; i++) {
            synchronized (this) {
                balance += i;
            }
        }
    }

    @Override
    public long run() throws InterruptedException {
        balance = 0;
        Thread[] threads = Stream.generate(() -> new Thread(this::contend)).limit(4).toArray(Thread[]::new);
        for (Thread thread : threads) {
            thread.start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return balance;
    }
}
