package stressctl.outline;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import javax.lang.model.SourceVersion;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import stressctl.compiler.SourceEncoding;

/**
 * Has javac read declarations, so that constants, inheritance and nesting mean what they will when the source is
 * compiled. No method's body is looked at, and none of the user's code runs.
 *
 * <p>A request is three lists: the sources, the class path, and the packages of the JDK that the sources name. Each
 * string ends with NUL, and each list with an empty string. The reply is a line of JSON, which
 * {@code annotated/outline.rs} reads. The server ends with its input.
 */
public final class Server {
    private static final int FIRST_WITH_PREVIEWS = 12;

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files =
            javac.getStandardFileManager(null, Locale.ROOT, new SourceEncoding());

    private Server() {}

    public static void main(String[] arguments) throws IOException {
        Server server = new Server();
        for (List<String> sources = strings(); !sources.isEmpty(); sources = strings()) {
            System.out.println(JsonText.of(server.outline(sources, strings(), strings())));
        }
    }

    private Map<String, Object> outline(List<String> sources, List<String> classPath, List<String> packages)
            throws IOException {
        files.setLocation(StandardLocation.CLASS_PATH, classPath.stream().map(File::new).collect(Collectors.toList()));

        List<String> options = new ArrayList<>(Arrays.asList("-proc:only", "-implicit:none", "-nowarn"));
        int release = SourceVersion.latest().ordinal();
        if (release >= FIRST_WITH_PREVIEWS) {
            options.addAll(Arrays.asList("--enable-preview", "-source", Integer.toString(release)));
        }
        List<String> modules = Modules.holding(packages);
        for (String used : modules) {
            options.add("--add-modules=" + used.substring(0, used.indexOf('/')));
            options.add("--add-exports=" + used + "=ALL-UNNAMED");
        }
        Outliner outliner = new Outliner();
        Iterable<? extends JavaFileObject> units = files.getJavaFileObjectsFromStrings(sources);
        JavaCompiler.CompilationTask task = javac.getTask(new StringWriter(), files, null, options, null, units);
        task.setProcessors(Collections.singleton(outliner));
        boolean isSound = task.call();
        Map<String, Object> reply = outliner.outline();
        reply.put("modules", modules);
        reply.put("is_sound", isSound);
        return reply;
    }

    private static List<String> strings() throws IOException {
        List<String> strings = new ArrayList<>();
        ByteArrayOutputStream string = new ByteArrayOutputStream();
        for (int next = System.in.read(); next > 0 || next == 0 && string.size() > 0; next = System.in.read()) {
            if (next == 0) {
                strings.add(string.toString("UTF-8"));
                string.reset();
            } else {
                string.write(next);
            }
        }
        return strings;
    }
}
