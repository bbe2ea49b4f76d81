package bench.workloads;

import bench.Text;
import bench.Workload;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;

/** Building, splitting, searching, converting and encoding strings. */
public final class Strings extends Workload {
    private final List<String> words = Text.words(1000);

    @Override
    public long run() {
        StringBuilder text = new StringBuilder();
        int number = 0;
        for (String word : words) {
            text.append(word + "=" + number++ * 7919).append(';');
        }
        String whole = text.toString();
        long hash = whole.replace("the", "\u03b8").hashCode() + whole.indexOf("absent");
        for (String pair : whole.split(";")) {
            int equals = pair.indexOf('=');
            String key = pair.substring(0, equals);
            hash = hash * 31 + Integer.parseInt(pair.substring(equals + 1))
                    + key.toUpperCase(Locale.ROOT).compareTo(key);
            hash += key.endsWith("en") || key.equals("kalo") ? 1 : 0;
        }
        return hash + new String(whole.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).hashCode();
    }
}
