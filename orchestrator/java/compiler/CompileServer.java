import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles many tests in one warm JVM: {@code CompileServer THREADS}.
 *
 * <p>A request is a number, then four lists of strings: the output folder, the class path, options and sources. A reply
 * is that number, a success byte and the compiler's messages. Numbers are 32 bits, big-endian; a list or a string
 * follows its length. The server ends with its input, so it does not outlive the runner.
 */
public final class CompileServer {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();

    /** A file manager keeps the JDK's modules indexed between requests, but is not safe to share between threads. */
    private static final ThreadLocal<StandardJavaFileManager> FILES = new ThreadLocal<>();

    private static final DataOutputStream REPLIES =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));

    private CompileServer() {}

    private record Request(
            int number, List<String> output, List<String> classPath, List<String> options, List<String> sources)
            implements Runnable {
        @Override
        public void run() {
            StringWriter messages = new StringWriter();
            boolean compiled = false;
            try {
                compiled = compile(messages);
            } catch (IOException | RuntimeException | Error crash) {
                FILES.remove();
                crash.printStackTrace(new PrintWriter(messages));
            }
            reply(number, compiled, messages.toString());
        }

        private boolean compile(StringWriter messages) throws IOException {
            if (FILES.get() == null) {
                FILES.set(JAVAC.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8));
            }
            StandardJavaFileManager files = FILES.get();
            files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, paths(output));
            files.setLocationFromPaths(StandardLocation.CLASS_PATH, paths(classPath));
            var units = files.getJavaFileObjectsFromPaths(paths(sources));
            return JAVAC.getTask(messages, files, null, options, null, units).call();
        }
    }

    public static void main(String[] args) {
        ExecutorService workers = Executors.newFixedThreadPool(Integer.parseInt(args[0]));
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        try {
            while (true) {
                workers.execute(new Request(in.readInt(), strings(in), strings(in), strings(in), strings(in)));
            }
        } catch (IOException runnerIsDone) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static List<String> strings(DataInputStream in) throws IOException {
        List<String> strings = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            strings.add(new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8));
        }
        return strings;
    }

    private static List<Path> paths(List<String> names) {
        List<Path> paths = new ArrayList<>();
        for (String name : names) {
            paths.add(Path.of(name));
        }
        return paths;
    }

    private static synchronized void reply(int number, boolean compiled, String messages) {
        byte[] text = messages.getBytes(StandardCharsets.UTF_8);
        try {
            REPLIES.writeInt(number);
            REPLIES.writeBoolean(compiled);
            REPLIES.writeInt(text.length);
            REPLIES.write(text);
            REPLIES.flush();
        } catch (IOException runnerIsGone) {
            Runtime.getRuntime().halt(0);
        }
    }
}
