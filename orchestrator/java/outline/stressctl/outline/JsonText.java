package stressctl.outline;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Writes maps, lists, strings, numbers and booleans as JSON in ASCII. A parameter's value must arrive unchanged. */
final class JsonText {
    private JsonText() {}

    static String of(Object value) {
        if (value instanceof Map) {
            StringJoiner json = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((key, item) -> json.add(of(key) + ":" + of(item)));
            return json.toString();
        }
        if (value instanceof List) {
            StringJoiner json = new StringJoiner(",", "[", "]");
            ((List<?>) value).forEach(item -> json.add(of(item)));
            return json.toString();
        }
        return value instanceof String ? quote(value.toString()) : String.valueOf(value);
    }

    private static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        // The round trip replaces half a surrogate pair, which the runner's strings cannot hold.
        for (char c : new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).toCharArray()) {
            boolean isPlain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            json.append(isPlain ? String.valueOf(c) : String.format("\\u%04x", (int) c));
        }
        return json.append('"').toString();
    }
}
