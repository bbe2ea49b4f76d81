package stressctl;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The main class of {@code lib/jtreg.jar} in a home that {@code stressctl jtreg --write-home} wrote. OpenJDK's makefiles
 * start jtreg with {@code java -jar}, and this hands their command line to the home's {@code bin/jtreg}.
 */
public final class JtregLauncher {
    private JtregLauncher() {}

    public static void main(String[] arguments) throws Exception {
        Path jar = Paths.get(JtregLauncher.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        List<String> command = new ArrayList<>();
        command.add(jar.getParent().resolveSibling("bin/jtreg").toString());
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("javatest.") || name.startsWith("jtreg.")) {
                command.add("-J-D" + name + "=" + System.getProperty(name));
            }
        }
        command.addAll(Arrays.asList(arguments));
        Process runner = new ProcessBuilder(command).inheritIO().start();
        // A build that is cancelled signals only this process.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(runner)));
        System.exit(runner.waitFor());
    }

    /** The runner ends its tests and writes its reports before it exits. */
    private static void stop(Process runner) {
        runner.destroy();
        try {
            runner.waitFor();
        } catch (InterruptedException interrupted) {
            runner.destroyForcibly();
        }
    }
}
