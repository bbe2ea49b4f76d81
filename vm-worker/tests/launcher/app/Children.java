package app;

import java.io.IOException;
import java.nio.file.Path;

/** Says which VM it is, and then has a child say so, for each way in which programs find a JVM to start. */
public class Children {
    public static void main(String[] args) throws IOException, InterruptedException {
        System.out.println(System.getProperty("java.vm.name") + " on " + System.getProperty("sun.boot.library.path"));
        if (args.length == 0) {
            // As with the real launcher, the folder that it is started from decides.
            start(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "/no/such/jdk");
            start(ProcessHandle.current().info().command().orElseThrow(), System.getProperty("java.home"));
        }
    }

    private static void start(String launcher, String javaHome) throws IOException, InterruptedException {
        ProcessBuilder child = new ProcessBuilder(launcher, "app.Children", "child").inheritIO();
        child.environment().put("JAVA_HOME", javaHome);
        child.start().waitFor();
    }
}
