import java.lang.ref.SoftReference;
import java.util.concurrent.locks.ReentrantLock;

/** Holds known objects and locks, and waits until its input ends. */
public class Target {
    static final class Leaf extends Branch {
        final boolean flag = true;
        final byte tiny = -2;
        final char letter = '\u20ac';
        final short small = -300;
        final float ratio = 1.5f;
        final double precise = -2.25;
        final long big = 1L << 40;
        final String label;

        Leaf(int number) {
            super(number);
            label = "leaf " + number;
        }
    }

    static class Branch {
        final int number;

        Branch(int number) {
            this.number = number;
        }
    }

    static final class Local {}

    static final class Soft {}

    static final Leaf[] LEAVES = new Leaf[1234];
    static final long[] LARGE = new long[300_000];
    static final SoftReference<Soft> SOFT = new SoftReference<>(new Soft());
    static final ReentrantLock LOCK = new ReentrantLock();
    static int answer = 42;

    static void fill() {
        for (int i = 0; i < LEAVES.length; i++) {
            LEAVES[i] = new Leaf(i);
        }
        LARGE[LARGE.length - 1] = -7;
    }

    public static void main(String[] arguments) throws Exception {
        fill();
        LOCK.lock();
        Local local = new Local();
        System.out.println("ready");
        System.in.read();
        java.lang.ref.Reference.reachabilityFence(local);
    }
}
