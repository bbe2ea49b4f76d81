package stressctl.compiler;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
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

    private static final class Request implements Runnable {
        private final int number;
        private final List<String> output;
        private final List<String> classPath;
        private final List<String> options;
        private final List<String> sources;

        Request(DataInputStream in) throws IOException {
            number = in.readInt();
            output = strings(in);
            classPath = strings(in);
            options = strings(in);
            sources = strings(in);
        }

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
                FILES.set(newFileManager());
            }
            if (!configuresFiles(FILES.get())) {
                return compile(FILES.get(), messages);
            }
            try (StandardJavaFileManager own = newFileManager()) {
                return compile(own, messages);
            }
        }

        /** A file manager remembers such options, and would apply them to later requests. */
        private boolean configuresFiles(StandardJavaFileManager files) {
            for (String option : options) {
                if (files.isSupportedOption(option) >= 0 || option.startsWith("--release")) {
                    return true;
                }
            }
            return false;
        }

        private boolean compile(StandardJavaFileManager files, StringWriter messages) throws IOException {
            files.setLocation(StandardLocation.CLASS_OUTPUT, files(output));
            files.setLocation(StandardLocation.CLASS_PATH, files(classPath));
            return JAVAC.getTask(messages, files, null, options, null, files.getJavaFileObjectsFromStrings(sources))
                    .call();
        }
    }

    private static StandardJavaFileManager newFileManager() {
        return JAVAC.getStandardFileManager(null, Locale.ROOT, new SourceEncoding());
    }

    public static void main(String[] args) {
        ExecutorService workers = Executors.newFixedThreadPool(Integer.parseInt(args[0]));
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        try {
            while (true) {
                workers.execute(new Request(in));
            }
        } catch (IOException runnerIsDone) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static List<String> strings(DataInputStream in) throws IOException {
        List<String> strings = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            strings.add(new String(bytes, StandardCharsets.UTF_8));
        }
        return strings;
    }

    private static List<File> files(List<String> names) {
        List<File> files = new ArrayList<>();
        for (String name : names) {
            files.add(new File(name));
        }
        return files;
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
