package compiler;

import checks.Check;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** No mapping of the process can be both written and executed, and compiled code lies in one that is executable. */
public final class NoWritableCode {
    private NoWritableCode() {}

    public static void main(String[] args) throws IOException {
        Subject subject = Subject.named("looping");
        subject.callOnce();
        long entry = Jit.compile(subject.method(), Jit.OPTIMIZED).entry_point;
        String entryPermissions = "unmapped";
        for (String mapping : Files.readAllLines(Path.of("/proc/self/maps"))) {
            String[] fields = mapping.split("[- ]", 3);
            String permissions = fields[2].substring(0, 3);
            Check.that(!permissions.endsWith("wx"), "a mapping is not both writable and executable: " + mapping);
            if (Long.parseUnsignedLong(fields[0], 16) <= entry && entry < Long.parseUnsignedLong(fields[1], 16)) {
                entryPermissions = permissions;
            }
        }
        Check.alike("r-x", entryPermissions, "the mapping of the entry point");
    }
}
