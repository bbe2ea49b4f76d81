package jdk.test.whitebox.parser;

/** One option or argument for {@code WhiteBox.parseCommandLine}. The VM reads the fields by name. */
public record DiagnosticCommand(String name, String desc, DiagnosticArgumentType type, boolean argument,
        boolean mandatory, String defaultValue) {
    public enum DiagnosticArgumentType { JLONG, BOOLEAN, STRING, NANOTIME, STRINGARRAY, MEMORYSIZE }

    public DiagnosticCommand(
            String name, String desc, DiagnosticArgumentType type, boolean mandatory, String defaultValue) {
        this(name, desc, type, false, mandatory, defaultValue);
    }
}
