package stressctl;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Lists the methods of {@code java.base} that are annotated as intrinsics, a line each: {@code callable|internal RESULT
 * CLASS.METHOD PARAMETER...}. It needs JDK 9 or later, since 8 marks none.
 */
public final class Intrinsics {
    /** The end of the annotation's name, which has changed between releases. */
    private static final String MARK = "IntrinsicCandidate";

    private Intrinsics() {}

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        Path base = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
        Set<String> lines = new TreeSet<>();
        try (Stream<Path> files = Files.walk(base)) {
            for (Path file : (Iterable<Path>) files::iterator) {
                String name = base.relativize(file).toString();
                if (name.endsWith(".class")
                        && new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1).contains(MARK + ";")) {
                    String binaryName = name.substring(0, name.lastIndexOf('.')).replace('/', '.');
                    addMarked(Class.forName(binaryName, false, null), lines);
                }
            }
        }
        lines.forEach(System.out::println);
    }

    private static void addMarked(Class<?> type, Set<String> lines) {
        for (Method method : type.getDeclaredMethods()) {
            for (Annotation annotation : method.getDeclaredAnnotations()) {
                if (annotation.annotationType().getName().endsWith(MARK)) {
                    lines.add(describe(type, method));
                }
            }
        }
    }

    private static String describe(Class<?> type, Method method) {
        boolean isCallable = type.getName().startsWith("java.")
                && Modifier.isPublic(type.getModifiers() & method.getModifiers())
                && Modifier.isStatic(method.getModifiers());
        StringBuilder line = new StringBuilder(isCallable ? "callable " : "internal ");
        line.append(method.getReturnType().getTypeName()).append(' ');
        line.append(type.getName()).append('.').append(method.getName());
        for (Class<?> parameter : method.getParameterTypes()) {
            line.append(' ').append(parameter.getTypeName());
        }
        return line.toString();
    }
}
