/** A class loaded late overrides a method that frames on this and on another thread have inlined. */
public class HierarchyChanges {
    static final int TURNS = 80_000;

    static class Meter {
        int read() { return 1; }
    }

    static class FastMeter extends Meter {
        @Override int read() { return 1000; }
    }

    interface Codec {
        int code(int value);
        default int bias() { return 0; }
    }

    static class Plain implements Codec {
        @Override public int code(int value) { return value; }
    }

    static class Biased extends Plain {
        @Override public int bias() { return 7; }
    }

    static class Inverted implements Codec {
        @Override public int code(int value) { return ~value; }
    }

    static class Signal {
        boolean stop() { return false; }
    }

    static class Stop extends Signal {
        @Override boolean stop() { return true; }
    }

    static Meter meter = new Meter();
    static Codec codec = new Plain();
    static volatile Signal signal = new Signal();
    static volatile int spins;

    /** By name, so that neither the verifier nor a compiler loads the class early. */
    static Object load(String name) {
        try {
            return Class.forName("HierarchyChanges$" + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Loads at the bottom of a recursion, so every waiting frame is stale when control returns to it. */
    static long waitingFrames(int depth, boolean change) {
        long before = meter.read();
        synchronized (HierarchyChanges.class) {
            if (depth > 0) {
                before += waitingFrames(depth - 1, change);
            } else if (change) {
                meter = (Meter) load("FastMeter");
            }
        }
        return before * 3 + meter.read();
    }

    static long runningLoop() {
        long sum = 0;
        for (int i = 0; i < TURNS; i++) {
            if (i == TURNS - 5000 || i == TURNS - 100) {
                codec = (Codec) load(i == TURNS - 100 ? "Inverted" : "Biased");
            }
            sum += codec.code(i) + codec.bias();
        }
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        long sum = 0;
        for (int i = 0; i < 4000; i++) {
            sum += waitingFrames(5, i == 3990);
        }
        System.out.println(sum + " " + Thread.holdsLock(HierarchyChanges.class));
        System.out.println(runningLoop());

        Thread spinner = new Thread(() -> {
            while (!signal.stop()) {
                spins = Math.min(spins + 1, TURNS);
            }
            System.out.println("stopped by " + signal.getClass().getSimpleName());
        });
        spinner.start();
        while (spins < TURNS) {
            Thread.sleep(5);
        }
        signal = (Signal) load("Stop");
        spinner.join();
    }
}
