package jdk.test.whitebox.parser;

/** One option or argument for {@code WhiteBox.parseCommandLine}. The VM reads the fields by name. */
public final class DiagnosticCommand {
    public enum DiagnosticArgumentType { JLONG, BOOLEAN, STRING, NANOTIME, STRINGARRAY, MEMORYSIZE }

    private final String name;
    private final String desc;
    private final DiagnosticArgumentType type;
    private final boolean argument;
    private final boolean mandatory;
    private final String defaultValue;

    public DiagnosticCommand(String name, String desc, DiagnosticArgumentType type, boolean argument,
            boolean mandatory, String defaultValue) {
        this.name = name;
        this.desc = desc;
        this.type = type;
        this.argument = argument;
        this.mandatory = mandatory;
        this.defaultValue = defaultValue;
    }

    public DiagnosticCommand(
            String name, String desc, DiagnosticArgumentType type, boolean mandatory, String defaultValue) {
        this(name, desc, type, false, mandatory, defaultValue);
    }

    public String name() {
        return name;
    }

    public String desc() {
        return desc;
    }

    public DiagnosticArgumentType type() {
        return type;
    }

    public boolean argument() {
        return argument;
    }

    public boolean mandatory() {
        return mandatory;
    }

    public String defaultValue() {
        return defaultValue;
    }
}
