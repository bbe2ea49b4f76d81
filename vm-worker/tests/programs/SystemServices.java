import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import jdk.internal.misc.Signal;

/** Clocks, properties, native libraries, signals and assertion switches. */
public class SystemServices {
    interface Attempt {
        void run() throws IOException;
    }

    static void attempt(Attempt attempt) {
        try {
            attempt.run();
            System.out.println("succeeded");
        } catch (IOException | IllegalArgumentException | UnsatisfiedLinkError e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        long before = System.currentTimeMillis();
        long instant = Instant.now().toEpochMilli();
        System.out.println(before <= instant && instant <= System.currentTimeMillis());
        Runtime runtime = Runtime.getRuntime();
        System.out.println(runtime.freeMemory() < runtime.totalMemory() && runtime.totalMemory() <= runtime.maxMemory());
        for (String name : new String[] {"sun.boot.library.path", "java.vm.specification.version"}) {
            System.out.println(System.getProperty(name));
        }

        System.out.println(Path.of(System.getProperty("java.home"), "lib", "modules").toRealPath());

        attempt(() -> System.loadLibrary("missing"));
        attempt(() -> System.load(Files.writeString(Path.of("text.so"), "text").toAbsolutePath().toString()));

        for (String name : new String[] {"WINCH", "QUIT", "KILL", "NONE"}) {
            attempt(() -> Signal.handle(new Signal(name), signal -> {}));
        }
        System.out.println(Signal.handle(new Signal("WINCH"), Signal.Handler.SIG_IGN) == Signal.Handler.SIG_DFL);
        System.out.println(Signal.handle(new Signal("WINCH"), Signal.Handler.SIG_DFL));
        System.out.println("a child dies of SIGPIPE: " + new ProcessBuilder("sh", "-c", "kill -PIPE $$").start().waitFor());

        SystemServices.class.getClassLoader().setClassAssertionStatus(Attempt.class.getName(), true);
        System.out.println(Attempt.class.desiredAssertionStatus() + " " + SystemServices.class.desiredAssertionStatus());
    }
}
