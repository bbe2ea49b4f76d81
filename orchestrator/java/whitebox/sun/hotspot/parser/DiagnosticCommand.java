package sun.hotspot.parser;

/** JDK 8 and 11 name this class in a native's signature. {@code WhiteBox.parseCommandLine} needs JDK 17 or later. */
public final class DiagnosticCommand {
    private DiagnosticCommand() {}
}
