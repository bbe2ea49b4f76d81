package stressctl.jtreg;

import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;

/**
 * Writes the values that {@code @requires} can use on this VM to a properties file: {@code Probe FILE CLASS...}. They
 * are the system properties, and the map that each class gives as a Callable.
 */
public final class Probe {
    private Probe() {}

    public static void main(String[] arguments) throws Exception {
        Properties values = new Properties();
        values.putAll(System.getProperties());
        for (int at = 1; at < arguments.length; at++) {
            Callable<?> definition = (Callable<?>) Class.forName(arguments[at]).getConstructor().newInstance();
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) definition.call()).entrySet()) {
                values.put(String.valueOf(entry.getKey()), String.valueOf(entry.getValue()));
            }
        }
        try (Writer out = Files.newBufferedWriter(Paths.get(arguments[0]))) {
            values.store(out, null);
        }
        System.exit(0);
    }
}
