package runtime;

import checks.Check;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** A walk over live frames shows an interpreted frame's locals, operands and monitors. */
public final class LiveFrames {
    private LiveFrames() {}

    public static void main(String[] arguments) throws Exception {
        Check.equal(1000 + 7, observed("text", 7, 1L << 40, new Object()), "the result");
    }

    private static int observed(String text, int small, long large, Object lock) throws Exception {
        synchronized (lock) {
            int result = 1000 + inspect(lock);
            return result + small + (int) large * text.length();
        }
    }

    private static int inspect(Object lock) throws Exception {
        Class<?> live = Class.forName("java.lang.LiveStackFrame");
        StackWalker walker = (StackWalker) call(live, "getStackWalker", null);
        Object frame = walker.walk(frames -> frames.skip(1).findFirst()).orElseThrow();
        List<Object> locals = values(call(live, "getLocals", frame));
        Check.alike("text", locals.get(0), "a reference");
        Check.equal(7, ((Long) locals.get(1)).intValue(), "an int");
        Check.alike(1L << 40, locals.get(3), "a long");
        Check.same(lock, locals.get(4), "the lock's local");
        Check.alike(List.of(1000L), values(call(live, "getStack", frame)), "the operands");
        Check.alike(List.of(lock), values(call(live, "getMonitors", frame)), "the monitors");
        return 0;
    }

    private static List<Object> values(Object slots) throws Exception {
        Class<?> primitive = Class.forName("java.lang.LiveStackFrame$PrimitiveSlot");
        List<Object> values = new ArrayList<>();
        for (Object slot : (Object[]) slots) {
            values.add(primitive.isInstance(slot) ? call(primitive, "longValue", slot) : slot);
        }
        return values;
    }

    private static Object call(Class<?> type, String name, Object receiver) throws ReflectiveOperationException {
        Method method = type.getMethod(name);
        method.setAccessible(true);
        return method.invoke(receiver);
    }
}
