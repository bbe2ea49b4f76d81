package mlvm;

import bytecode.Indy;
import checks.Check;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.List;
import stressctl.Stresser;

/** Adapters and hidden classes leave no frame in a trace or a walk, and hide none of ours, at any tier. */
public final class StackTracesThroughHandles {
    interface Probe {
        List<String> take(boolean walks) throws Throwable;
    }

    private static final MethodHandle ADAPTED = MethodHandles.filterReturnValue(
            Handles.of(StackTracesThroughHandles.class, "innermost")
                    .asSpreader(Object[].class, 1).asCollector(Object[].class, 1),
            MethodHandles.identity(List.class));
    private static final List<String> EXPECTED = List.of("innermost", "middle", "outermost");

    private StackTracesThroughHandles() {}

    static List<String> innermost(boolean walks) {
        if (walks) {
            return StackWalker.getInstance().walk(
                    frames -> frames.limit(3).map(StackWalker.StackFrame::getMethodName).toList());
        }
        StackTraceElement[] trace = new Throwable().getStackTrace();
        Check.that(trace[0].getLineNumber() < trace[1].getLineNumber(), "each frame has its own method's line");
        Check.that(trace[1].getLineNumber() < trace[2].getLineNumber(), "each frame has its own method's line");
        return List.of(trace[0].getMethodName(), trace[1].getMethodName(), trace[2].getMethodName());
    }

    static Object middle(boolean walks) throws Throwable {
        return ADAPTED.invoke(walks);
    }

    static List<String> outermost(Probe dynamic, boolean walks) throws Throwable {
        return dynamic.take(walks);
    }

    static CallSite link(Lookup caller, String name, MethodType type) {
        return new MutableCallSite(Handles.of(StackTracesThroughHandles.class, name).asType(type));
    }

    public static void main(String[] args) throws Throwable {
        Probe dynamic = new Indy(MethodHandles.lookup(), "link").implementing(Probe.class, "middle");
        new Stresser(1000).repeat(
                random -> Check.alike(EXPECTED, outermost(dynamic, random.nextInt(4) == 0), "the top frames"));
    }
}
