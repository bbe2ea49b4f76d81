/** A collection, a stack trace and a stop all reach a thread in a loop that would otherwise go on for a long time. */
public class EndlessLoops {
    static final int[] SOURCE = new int[1 << 12], TARGET = new int[1 << 12];
    static int progress;
    static double sink;
    static volatile boolean hasEnded;

    static void arithmetic(int count) {
        long state = 1;
        for (int i = 0; i < count; i++) {
            state = (state % (i | 1_000_003) * 31 + i) % (state | 77);
            progress = i;
        }
        sink = state;
    }

    static void functions(int count) {
        double state = 1;
        for (int i = count; i >= 1; i--) {
            state = Math.sin(state) + 1;
            progress = count - i;
        }
        sink = state;
    }

    static void copies(int count) {
        for (int i = 0; i < count; i++) {
            System.arraycopy(SOURCE, 0, TARGET, 0, SOURCE.length);
            progress = i;
        }
    }

    @SuppressWarnings("deprecation")
    static void interrupt(String name, java.util.function.IntConsumer loop) throws InterruptedException {
        // The loop is first compiled as a short one.
        for (int i = 0; i < 6000; i++) loop.accept(10);
        Thread thread = new Thread(() -> {
            loop.accept(Integer.MAX_VALUE);
            hasEnded = true;
        });
        thread.start();
        while (progress < 500_000) Thread.sleep(1);
        System.gc();
        String top = thread.getStackTrace().length > 0 ? "running" : "gone";
        thread.stop();
        thread.join();
        System.out.println(name + " " + top + (hasEnded ? ", but ran to its end" : ""));
    }

    public static void main(String[] args) throws InterruptedException {
        interrupt("arithmetic", EndlessLoops::arithmetic);
        interrupt("functions", EndlessLoops::functions);
        interrupt("copies", EndlessLoops::copies);
    }
}
