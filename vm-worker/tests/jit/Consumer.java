import java.lang.management.ManagementFactory;

/** Prints how many bytes a compiled method allocates for an object that it only passes to an empty method. */
public class Consumer {
    static final int ROUNDS = 50_000;

    static final class Pair {
        long first;
        int second;
    }

    static void consume(Object object) {}

    static int notVoid() {
        return 1;
    }

    static void produce() {
        Pair pair = new Pair();
        pair.second = 1;
        consume(pair);
        notVoid();
    }

    public static void main(String[] args) {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long bytes = 0;
        for (int pass = 0; pass < 3; pass++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < ROUNDS; i++) produce();
            bytes = threads.getCurrentThreadAllocatedBytes() - before;
        }
        System.out.println(Math.round((double) bytes / ROUNDS) + " bytes");
    }
}
