package checks;

import stressctl.Stresser;

/** Keeps the collector busy. */
public final class Garbage {
    /** Written so that no compiler can remove the allocations. */
    private static volatile Object sink;

    private Garbage() {}

    public static void allocate(int kilobytes) {
        for (int i = 0; i < kilobytes; i++) {
            sink = new byte[1008];
        }
    }

    /** Allocates in another thread for as long as the stresser runs, with a full collection now and then. */
    public static void during(Stresser stresser) {
        Together.background("garbage", () -> {
            for (int turn = 1; stresser.isRunning(); turn++) {
                allocate(2048);
                if (turn % 32 == 0) {
                    System.gc();
                }
                Thread.sleep(2);
            }
        });
    }
}
