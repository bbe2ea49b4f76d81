import java.lang.reflect.Method;
import java.util.Set;
import java.util.TreeSet;

/** What {@code LiveStackFrame} shows of an inlined frame and its caller, once they are compiled. */
public class LiveLocals {
    static final Set<String> SEEN = new TreeSet<>();
    static StackWalker walker;
    static Object sink;

    static Object ask(Object target, String className, String name) throws ReflectiveOperationException {
        Method method = Class.forName(className).getDeclaredMethod(name);
        method.setAccessible(true);
        return method.invoke(target);
    }

    static String show(Object frame, String part, int count) throws ReflectiveOperationException {
        Object[] slots = (Object[]) ask(frame, "java.lang.LiveStackFrame", part);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < Math.min(count, slots.length); i++) {
            boolean isObject = slots[i] == null || slots[i] instanceof CharSequence;
            text.append(' ').append(isObject ? slots[i] : ask(slots[i], "java.lang.LiveStackFrame$PrimitiveSlot", "longValue"));
        }
        return text.toString();
    }

    static void look(int round) throws ReflectiveOperationException {
        if (round % 500 != 0 || walker == null) return;
        for (StackWalker.StackFrame frame : walker.walk(frames -> frames.skip(1).limit(2).toList())) {
            java.lang.reflect.Field mode = frame.getClass().getDeclaredField("mode");
            mode.setAccessible(true);
            if (mode.getInt(frame) == 2) {
                SEEN.add(frame.getMethodName() + show(frame, "getLocals", 4) + ", holds" + show(frame, "getMonitors", 9));
            }
        }
    }

    static long callee(int number, long wide, CharSequence text, int round) throws ReflectiveOperationException {
        look(round);
        return number + wide + text.length();
    }

    static long caller(float real, Object none, StringBuilder fresh, String constant, int round)
            throws ReflectiveOperationException {
        synchronized (fresh) {
            synchronized (constant) {
                long result = callee((int) real + 1, 1L << 40, fresh, round);
                sink = none;
                return result + (int) real + fresh.length() + constant.length();
            }
        }
    }

    static void run() throws ReflectiveOperationException {
        for (int round = 0; round < 20_000; round++) caller(2f, null, new StringBuilder("fresh"), "constant", round);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        // This code is compiled before anything could ask for its locals.
        run();
        walker = (StackWalker) ask(null, "java.lang.LiveStackFrame", "getStackWalker");
        run();
        SEEN.forEach(System.out::println);
    }
}
