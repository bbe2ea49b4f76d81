package stressctl;

import java.io.IOException;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/** Sums up flight recordings as JSON on standard output: {@code RecordingDigest FILE...}. */
public final class RecordingDigest {
    private static final int ROWS = 10;
    private static final int LONGEST_TEXT = 300;

    private final Topic compilations = new Topic();
    private final Topic deoptimizations = new Topic();
    private final Topic pauses = new Topic();
    private final Topic allocations = new Topic();
    private long lostBytes;

    private RecordingDigest() {}

    public static void main(String[] files) throws IOException {
        RecordingDigest digest = new RecordingDigest();
        for (String file : files) {
            try (RecordingFile recording = new RecordingFile(Paths.get(file))) {
                while (recording.hasMoreEvents()) {
                    digest.add(recording.readEvent());
                }
            }
        }
        System.out.println("{\"compilations\":" + digest.compilations + ",\"deoptimizations\":" + digest.deoptimizations
                + ",\"pauses\":" + digest.pauses + ",\"allocations\":" + digest.allocations
                + ",\"lost_bytes\":" + digest.lostBytes + "}");
    }

    private void add(RecordedEvent event) {
        switch (event.getEventType().getName()) {
            case "jdk.Compilation":
                // The field's name is misspelt in the JDK.
                String kind = "level " + event.getInt("compileLevel") + (event.getBoolean("isOsr") ? ", OSR" : "")
                        + (event.getBoolean("succeded") ? "" : ", failed");
                compilations.add(name(event.<RecordedMethod>getValue("method")), kind, millis(event.getDuration()));
                break;
            case "jdk.Deoptimization":
                deoptimizations.add(
                        site(event.getValue("method"), event.getInt("lineNumber")), event.getString("reason"), 1);
                break;
            case "jdk.GarbageCollection":
                pauses.add(event.getString("name"), event.getString("cause"), millis(event.getDuration("sumOfPauses")));
                break;
            case "jdk.ObjectAllocationSample":
                allocations.add(
                        top(event.getStackTrace()), name(event.getClass("objectClass")), event.getLong("weight"));
                break;
            case "jdk.DataLoss":
                lostBytes += event.getLong("amount");
                break;
            default:
                break;
        }
    }

    private static double millis(Duration duration) {
        return duration.toNanos() / 1e6;
    }

    private static String top(RecordedStackTrace trace) {
        if (trace == null || trace.getFrames().isEmpty()) {
            return null;
        }
        RecordedFrame frame = trace.getFrames().get(0);
        return site(frame.getMethod(), frame.getLineNumber());
    }

    private static String site(RecordedMethod method, int line) {
        return name(method) + (line > 0 ? ":" + line : "");
    }

    private static String name(RecordedMethod method) {
        return method == null ? "unknown" : name(method.getType()) + "." + method.getName();
    }

    /** As the source spells it: {@code byte[]} for {@code [B}. */
    private static String name(RecordedClass type) {
        String name = type == null ? "unknown" : type.getName();
        int dimensions = name.lastIndexOf('[') + 1;
        if (dimensions == 0) {
            return name;
        }
        int primitive = "ZBCSIJFD".indexOf(name.charAt(dimensions));
        String element = primitive < 0
                ? name.substring(dimensions + 1).replace(";", "")
                : "boolean byte char short int long float double".split(" ")[primitive];
        return element + String.join("", Collections.nCopies(dimensions, "[]"));
    }

    /** Events of one kind, by what they are about. */
    private static final class Topic {
        private final Tally all = new Tally();
        private final Map<String, Tally> rows = new LinkedHashMap<>();

        void add(String subject, String detail, double amount) {
            all.add(amount);
            String key = "\"subject\":" + quote(subject) + ",\"detail\":" + quote(detail);
            rows.computeIfAbsent(key, absent -> new Tally()).add(amount);
        }

        private static String quote(String text) {
            return Json.quote(text == null ? "unknown" : text.substring(0, Math.min(text.length(), LONGEST_TEXT)));
        }

        @Override
        public String toString() {
            List<Map.Entry<String, Tally>> ranked = new ArrayList<>(rows.entrySet());
            ranked.sort(Comparator.comparingDouble(row -> -row.getValue().total));
            StringJoiner top = new StringJoiner(",", "{" + all + ",\"top\":[", "]}");
            for (Map.Entry<String, Tally> row : ranked.subList(0, Math.min(ranked.size(), ROWS))) {
                top.add("{" + row.getKey() + "," + row.getValue() + "}");
            }
            return top.toString();
        }
    }

    private static final class Tally {
        private long count;
        private double total;
        private double largest;

        void add(double amount) {
            count++;
            total += amount;
            largest = Math.max(largest, amount);
        }

        @Override
        public String toString() {
            return "\"count\":" + count + ",\"total\":" + total + ",\"largest\":" + largest;
        }
    }
}
