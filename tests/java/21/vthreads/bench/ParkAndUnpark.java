package vthreads.bench;

import bench.Workload;
import java.util.concurrent.locks.LockSupport;

/** Two virtual threads wake each other 20,000 times. */
public final class ParkAndUnpark extends Workload {
    private static final int TURNS = 20_000;

    private final Thread[] players = new Thread[2];
    private volatile int turn;

    private void play(int own) {
        for (int next = own; next < TURNS; next += 2) {
            while (turn != next) {
                LockSupport.park();
            }
            turn = next + 1;
            LockSupport.unpark(players[1 - own]);
        }
    }

    @Override
    public long run() throws InterruptedException {
        turn = 0;
        players[0] = Thread.ofVirtual().unstarted(() -> play(0));
        players[1] = Thread.ofVirtual().unstarted(() -> play(1));
        for (Thread player : players) {
            player.start();
        }
        for (Thread player : players) {
            player.join();
        }
        return turn;
    }
}
