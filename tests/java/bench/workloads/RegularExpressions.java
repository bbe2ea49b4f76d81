package bench.workloads;

import bench.Text;
import bench.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Matching and rewriting the lines of a log. */
public final class RegularExpressions extends Workload {
    private static final Pattern LINE = Pattern.compile("(\\d+):(\\d\\d) \\[(INFO|WARN|ERROR)] (\\w+)@([a-z.]+) (.*)");
    private static final Pattern VOWELS = Pattern.compile("(?i)[aeiou]+(?=[^aeiou])");

    private final List<String> lines = new ArrayList<>();

    public RegularExpressions() {
        List<String> levels = List.of("INFO", "WARN", "ERROR", "TRACE");
        List<String> words = Text.words(305);
        for (int i = 0; i < 300; i++) {
            lines.add(i + ":" + (10 + i % 50) + " [" + levels.get(i % 4) + "] " + words.get(i) + "@example.test "
                    + String.join(" ", words.subList(i, i + 5)));
        }
    }

    @Override
    public long run() {
        long hash = 0;
        for (String line : lines) {
            Matcher matcher = LINE.matcher(line);
            if (matcher.matches()) {
                hash = hash * 31 + matcher.group(4).length()
                        + VOWELS.matcher(matcher.group(6)).replaceAll("_").hashCode();
            }
        }
        return hash;
    }
}
