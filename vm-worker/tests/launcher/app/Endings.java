package app;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import sun.misc.Signal;

/** Ends in the way that its argument names. */
public class Endings {
    /** Its main method is inherited. */
    public static class Heir extends Endings {}

    /** Fails before its main method can run. */
    public static class Broken extends Endings {
        static final int VALUE = Integer.parseInt("none");
    }

    /** Has no main method. */
    public static class Idle {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        switch (args[0]) {
            case "exit" -> System.exit(7);
            case "halt" -> Runtime.getRuntime().halt(9);
            case "throw" -> {
                outliveMain();
                throw new IllegalStateException("thrown by main");
            }
            case "return" -> outliveMain();
            case "raise" -> {
                CountDownLatch handled = new CountDownLatch(1);
                Signal.handle(new Signal("USR1"), signal -> handled.countDown());
                Signal.raise(new Signal("USR1"));
                handled.await();
            }
            case "wait" -> {
                System.out.println("ready");
                Thread.sleep(60_000);
            }
            case "maps" -> System.out.print(Files.readString(Path.of("/proc/self/maps")));
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void outliveMain() {
        Thread main = Thread.currentThread();
        new Thread(() -> {
            try {
                main.join();
                System.out.println("main is " + main.getState());
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }).start();
    }
}
