package stressctl.jtreg;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

/**
 * Carries out one step that makes or deletes classes. Its exit status is the compiler's.
 *
 * <pre>
 * Builder compile DESTINATION ASMTOOLS_JAR COUNT (SOURCE UNLESS)... JAVAC_OPTION...
 * Builder clean FILE...
 * </pre>
 *
 * A source is left out if the file UNLESS exists. To clean, {@code *.class} stands for all classes in its folder.
 */
public final class Builder {
    /** As javac's. An uncaught exception would give 1, which {@code @compile/fail} takes for a pass. */
    static final int ABNORMAL = 4;

    private Builder() {}

    public static void main(String[] arguments) {
        int status = ABNORMAL;
        try {
            status = run(Arrays.asList(arguments), System.err);
        } catch (Throwable thrown) {
            thrown.printStackTrace();
        }
        System.exit(status);
    }

    static int run(List<String> arguments, OutputStream log) throws IOException, InterruptedException {
        List<String> rest = arguments.subList(1, arguments.size());
        if (arguments.get(0).equals("compile")) {
            return compile(rest, log);
        }
        for (String file : rest) {
            clean(Paths.get(file));
        }
        return 0;
    }

    private static int compile(List<String> arguments, OutputStream log) throws IOException, InterruptedException {
        String destination = arguments.get(0);
        int count = Integer.parseInt(arguments.get(2));
        int firstOption = 3 + 2 * count;
        List<String> sources = new ArrayList<>();
        for (int at = 3; at < firstOption; at += 2) {
            String unless = arguments.get(at + 1);
            if (unless.isEmpty() || !Files.exists(Paths.get(unless))) {
                sources.add(arguments.get(at));
            }
        }
        Files.createDirectories(Paths.get(destination));
        for (String tool : Arrays.asList("jasm", "jcoder")) {
            List<String> files = ending(sources, tool.equals("jasm") ? ".jasm" : ".jcod");
            if (!files.isEmpty() && !assemble(arguments.get(1), tool, destination, files, log)) {
                return 1;
            }
        }
        List<String> javaFiles = ending(sources, ".java");
        // With no source at all, the options name classes for annotation processors.
        if (javaFiles.isEmpty() && count > 0) {
            return 0;
        }
        List<String> command = new ArrayList<>(arguments.subList(firstOption, arguments.size()));
        command.addAll(javaFiles);
        return ToolProvider.getSystemJavaCompiler().run(null, log, log, command.toArray(new String[0]));
    }

    private static List<String> ending(List<String> files, String extension) {
        return files.stream().filter(file -> file.endsWith(extension)).collect(Collectors.toList());
    }

    /** In a process of its own: the command line is all that AsmTools keeps the same between versions, and it exits. */
    private static boolean assemble(String jar, String tool, String destination, List<String> files, OutputStream log)
            throws IOException, InterruptedException {
        String java = Paths.get(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(Arrays.asList(java, "-XX:TieredStopAtLevel=1", "-cp", jar));
        command.addAll(Arrays.asList("org.openjdk.asmtools.Main", tool, "-d", destination));
        if (tool.equals("jasm")) {
            // The version of a class that declares none. AsmTools' own default has changed between releases.
            command.addAll(Arrays.asList("-cv", "45.3"));
        }
        command.addAll(files);
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (InputStream said = process.getInputStream()) {
            for (int next = said.read(); next >= 0; next = said.read()) {
                log.write(next);
            }
        }
        log.flush();
        return process.waitFor() == 0;
    }

    private static void clean(Path file) throws IOException {
        if (!file.endsWith("*.class")) {
            Files.deleteIfExists(file);
        } else if (Files.isDirectory(file.getParent())) {
            try (DirectoryStream<Path> classes = Files.newDirectoryStream(file.getParent(), "*.class")) {
                for (Path one : classes) {
                    Files.delete(one);
                }
            }
        }
    }
}
