// status: 1
/** When main throws, the VM still waits for other threads but not for daemons, runs the hooks, and exits with 1. */
public class UncaughtExit {
    static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        System.out.println(main + " in " + main.getThreadGroup().getParent().getName());
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> System.out.println(thread.getName() + " threw " + e));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread daemon = new Thread(() -> join(Thread.currentThread()));
        daemon.setDaemon(true);
        daemon.start();
        new Thread(() -> {
            join(main);
            throw new IllegalArgumentException("after main, which is " + main.getState());
        }, "survivor").start();
        throw new IllegalStateException("from main");
    }
}
