package stressctl.jtreg;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Does many tests' {@link Builder} steps in one warm JVM, each request in a thread of its own.
 *
 * <p>A request is a number and a list of strings. The reply is that number, Builder's exit status, the microseconds of
 * CPU time in 64 bits, and what the compiler printed. Other numbers have 32 bits; all are big-endian, and a list or a
 * string follows its length. The server ends with its input, so it does not outlive the runner.
 *
 * <p>The strings are Builder's arguments, or else {@code prebuild FOLDER STEP...}. Each step is the name of the layer that
 * it completes, if any, the number of its arguments, and those. The steps write to {@code FOLDER/work}, and the layers go
 * to {@code FOLDER/entry}. A step that fails ends the request, and the entry keeps the layers before it.
 */
public final class BuildServer {
    private static final DataOutputStream REPLIES =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private BuildServer() {}

    public static void main(String[] arguments) {
        // Standard output carries the replies alone.
        System.setOut(System.err);
        ExecutorService workers = Executors.newCachedThreadPool();
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        try {
            while (true) {
                int number = in.readInt();
                List<String> words = new ArrayList<>();
                for (int left = in.readInt(); left > 0; left--) {
                    byte[] word = new byte[in.readInt()];
                    in.readFully(word);
                    words.add(new String(word, StandardCharsets.UTF_8));
                }
                workers.execute(() -> serve(number, words));
            }
        } catch (IOException runnerIsDone) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static void serve(int number, List<String> words) {
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        long start = THREADS.getCurrentThreadCpuTime();
        int status;
        try {
            status = words.get(0).equals("prebuild") ? prebuild(words, said) : Builder.run(words, said);
        } catch (Throwable thrown) {
            // The runner repeats the step in a process of its own, which will meet the cause and report it.
            status = Builder.ABNORMAL;
        }
        long micros = (THREADS.getCurrentThreadCpuTime() - start) / 1000;
        synchronized (REPLIES) {
            try {
                REPLIES.writeInt(number);
                REPLIES.writeInt(status);
                REPLIES.writeLong(micros);
                REPLIES.writeInt(said.size());
                said.writeTo(REPLIES);
                REPLIES.flush();
            } catch (IOException runnerIsGone) {
                Runtime.getRuntime().halt(0);
            }
        }
    }

    private static int prebuild(List<String> words, OutputStream said) throws IOException, InterruptedException {
        Path work = Files.createDirectory(Paths.get(words.get(1), "work"));
        Path entry = Files.createDirectory(Paths.get(words.get(1), "entry"));
        Map<Path, FileTime> known = new HashMap<>();
        for (int at = 2; at < words.size(); ) {
            String layer = words.get(at);
            int end = at + 2 + Integer.parseInt(words.get(at + 1));
            int status = Builder.run(words.subList(at + 2, end), said);
            if (status != 0) {
                return status;
            }
            if (!layer.isEmpty()) {
                copyChanged(work, known, Files.createDirectory(entry.resolve(layer)));
            }
            at = end;
        }
        return 0;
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
}
