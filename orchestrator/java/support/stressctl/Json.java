package stressctl;

/** For what the support classes report to the runner. */
public final class Json {
    private Json() {}

    /** A JSON string. Control characters and halves of a surrogate pair become question marks. */
    public static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("[\\p{Cc}\\p{Cs}]", "?") + '"';
    }
}
