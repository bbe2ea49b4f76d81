package jfr;

import checks.Check;
import compiler.Jit;
import java.lang.reflect.Method;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;

/** A compilation is reported, and so is its failed speculation, with the inlined frame in which it failed. */
public final class CompilerEvents {
    private static int surprises;

    private CompilerEvents() {}

    private static int inner(int value) {
        if (value < 0) {
            surprises++;
        }
        return value + 1;
    }

    static int outer(int value) {
        return 2 * inner(value);
    }

    private static boolean isAbout(String method, RecordedEvent event) {
        return event.<RecordedMethod>getValue("method").getName().equals(method);
    }

    public static void main(String[] args) throws Throwable {
        Method subject = Jit.method(CompilerEvents.class, "outer");
        List<RecordedEvent> events = Recordings.during(() -> {
            Jit.warmUp(subject, () -> outer(1));
            outer(-1);
        }, "jdk.Compilation", "jdk.Deoptimization");

        RecordedEvent compiled = Recordings.only("level 4", Recordings.named("jdk.Compilation", events).stream()
                .filter(event -> isAbout("outer", event) && event.getInt("compileLevel") == Jit.OPTIMIZED)
                .toList());
        Check.alike("c2", compiled.getString("compiler"), "the compiler");
        Check.that(compiled.getBoolean("succeded") && !compiled.getBoolean("isOsr"), "it is a plain success");
        Check.that(compiled.getLong("codeSize") > 0, "the code has a size");
        Check.equal(16, compiled.getLong("inlinedBytes"), "the inlined bytecode");
        Check.that(compiled.getThread().getOSName().contains("CompilerThread"), "a compiler's thread reports it");

        RecordedEvent failed = Recordings.only("the failure", Recordings.named("jdk.Deoptimization", events).stream()
                .filter(event -> event.getInt("compileId") == compiled.getInt("compileId"))
                .toList());
        Check.that(isAbout("inner", failed), "the inlined method is blamed");
        Check.alike("unstable_if", failed.getString("reason"), "the reason");
        Check.alike(List.of("inner", "outer"), Recordings.callers(failed, 2), "the newest frames");
        Check.alike("Inlined", Recordings.top(failed).getType(), "the top frame's type");
        Check.equal(Recordings.top(failed).getLineNumber(), failed.getInt("lineNumber"), "the line");
        Check.equal(1, surprises, "the runs of the branch");
    }
}
