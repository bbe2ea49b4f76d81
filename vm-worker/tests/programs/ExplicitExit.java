// status: 42
/** System.exit from another thread ends busy threads without running their finally blocks, after the hooks. */
public class ExplicitExit {
    static volatile Object garbage;

    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            System.gc();
            System.out.println("hook");
        }));
        new Thread(() -> {
            while (garbage == null) {
                Thread.yield();
            }
            System.out.println("exiting");
            System.exit(42);
        }).start();
        try {
            while (true) {
                garbage = new int[4];
            }
        } finally {
            System.out.println("unreachable");
        }
    }
}
