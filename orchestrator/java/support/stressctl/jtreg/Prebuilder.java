package stressctl.jtreg;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Does many tests' {@link Builder} steps in one warm JVM: {@code Prebuilder JOBS THREADS}.
 *
 * <p>Job N is the file {@code N.job} in the working folder: words between NULs. The first is the cache entry to make.
 * Each step follows as the name of the layer that it completes, if any, the number of its arguments, and those. The
 * steps write to {@code N.work}. A job ends at a step that fails, and its entry keeps the layers before that.
 *
 * <p>It prints a line for each job. It ends with the last, or with its input, so it does not outlive the runner.
 */
public final class Prebuilder {
    private Prebuilder() {}

    public static void main(String[] arguments) {
        Thread watcher = new Thread(Prebuilder::haltAtEndOfInput);
        watcher.setDaemon(true);
        watcher.start();
        ExecutorService workers = Executors.newFixedThreadPool(Integer.parseInt(arguments[1]));
        for (int number = 0; number < Integer.parseInt(arguments[0]); number++) {
            String job = Integer.toString(number);
            workers.submit(() -> {
                // After an exception there is no entry, and the test's own steps will meet the cause and report it.
                try {
                    return build(job);
                } finally {
                    System.out.println(job);
                }
            });
        }
        workers.shutdown();
    }

    private static Path build(String job) throws IOException, InterruptedException {
        String text = new String(Files.readAllBytes(Paths.get(job + ".job")), StandardCharsets.UTF_8);
        List<String> words = Arrays.asList(text.split("\0", -1));
        Path work = Files.createDirectory(Paths.get(job + ".work"));
        Path layers = Files.createDirectory(Paths.get(job + ".layers"));
        Map<Path, FileTime> known = new HashMap<>();
        for (int at = 1; at + 1 < words.size(); ) {
            String layer = words.get(at);
            int end = at + 2 + Integer.parseInt(words.get(at + 1));
            if (Builder.run(words.subList(at + 2, end), new ByteArrayOutputStream()) != 0) {
                break;
            }
            if (!layer.isEmpty()) {
                copyChanged(work, known, Files.createDirectory(layers.resolve(layer)));
            }
            at = end;
        }
        return Files.move(layers, Paths.get(words.get(0)), StandardCopyOption.ATOMIC_MOVE);
    }

    /** A later source may declare a class again, so a file that is known may still have changed. */
    private static void copyChanged(Path work, Map<Path, FileTime> known, Path layer) throws IOException {
        try (Stream<Path> all = Files.walk(work)) {
            for (Path file : all.filter(Files::isRegularFile).collect(Collectors.toList())) {
                FileTime written = Files.getLastModifiedTime(file);
                if (written.equals(known.put(file, written))) {
                    continue;
                }
                Path copy = layer.resolve(work.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }

    private static void haltAtEndOfInput() {
        try {
            while (System.in.read() >= 0) {
                continue;
            }
        } catch (IOException runnerIsGone) {
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }
}
