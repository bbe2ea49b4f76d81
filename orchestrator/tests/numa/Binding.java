import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;

/** Fills some memory, and prints what the kernel says of this VM: its CPUs, its memory policy, and its pages' nodes. */
public final class Binding {
    private Binding() {}

    public static void main(String[] args) throws IOException {
        byte[] memory = new byte[16 << 20];
        Arrays.fill(memory, (byte) 1);

        Set<String> policies = new TreeSet<>();
        Set<String> nodes = new TreeSet<>();
        for (String mapping : Files.readAllLines(Path.of("/proc/self/numa_maps"))) {
            String[] fields = mapping.split(" ");
            policies.add(fields[1]);
            // A file's pages stay wherever they were first read.
            if (mapping.contains(" anon=") && !mapping.contains(" file=")) {
                Arrays.stream(fields)
                        .filter(field -> field.matches("N\\d+=\\d+"))
                        .forEach(field -> nodes.add(field.split("=")[0]));
            }
        }
        String cpus = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list"))
                .findFirst().orElseThrow().split("\\s+")[1];
        System.out.printf("cpus %s policy %s", cpus, String.join(" ", policies));
        System.out.printf(" pages %s%n", String.join(" ", nodes));
    }
}
