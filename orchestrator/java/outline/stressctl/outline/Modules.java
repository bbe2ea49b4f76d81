package stressctl.outline;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;

/** Finds packages in this JDK's image. */
final class Modules {
    private Modules() {}

    /** {@code module/package} for each of the packages that the JDK has. JDK 8 has no modules. */
    static List<String> holding(List<String> packages) throws IOException {
        List<String> found = new ArrayList<>();
        if (SourceVersion.latest() == SourceVersion.RELEASE_8) {
            return found;
        }
        FileSystem image = FileSystems.getFileSystem(URI.create("jrt:/"));
        for (String name : packages) {
            // A module is also listed under the parents of its packages.
            for (String module : names(image.getPath("/packages", name))) {
                Path folder = image.getPath("/modules", module, name.replace('.', '/'));
                if (names(folder).stream().anyMatch(file -> file.endsWith(".class"))) {
                    found.add(module + "/" + name);
                }
            }
        }
        return found;
    }

    private static List<String> names(Path folder) throws IOException {
        List<String> names = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> entries = Files.list(folder)) {
                entries.forEach(entry -> names.add(entry.getFileName().toString()));
            }
        }
        return names;
    }
}
