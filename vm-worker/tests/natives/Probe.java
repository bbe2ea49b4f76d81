import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.reflect.Constructor;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** The Java side of probe.c. With no argument it runs every family of JNI functions; with one it crashes that way. */
public class Probe {
    boolean z;
    byte b;
    char c;
    short s;
    int i;
    long j;
    float f;
    double d;
    Object l;
    static boolean sz;
    static byte sb;
    static char sc;
    static short ss;
    static int si;
    static long sj;
    static float sf;
    static double sd;
    static Object sl;

    Probe(int i) {
        this.i = i;
    }

    static boolean same(boolean value) { return value; }
    static byte same(byte value) { return value; }
    static char same(char value) { return value; }
    static short same(short value) { return value; }
    static int same(int value) { return value; }
    static long same(long value) { return value; }
    static float same(float value) { return value; }
    static double same(double value) { return value; }
    static String same(String value) { return value; }

    boolean next(boolean value) { return value; }
    byte next(byte value) { return value; }
    char next(char value) { return value; }
    short next(short value) { return value; }
    int next(int value) { return value; }
    long next(long value) { return value; }
    float next(float value) { return value; }
    double next(double value) { return value; }
    String next(String value) { return value; }

    void greet(int number) {
        show("greeting", number);
    }

    static final class Heir extends Probe {
        Heir() {
            super(0);
        }

        @Override boolean next(boolean value) { return !value; }
        @Override byte next(byte value) { return (byte) (value + 1); }
        @Override char next(char value) { return (char) (value + 1); }
        @Override short next(short value) { return (short) (value + 1); }
        @Override int next(int value) { return value + 1; }
        @Override long next(long value) { return value + 1; }
        @Override float next(float value) { return value + 1; }
        @Override double next(double value) { return value + 1; }
        @Override String next(String value) { return value + 1; }
        @Override void greet(int number) { show("heir's greeting", number); }
    }

    static void announce(int number) {
        show("announcement", "0123".charAt(number));
    }

    static void many(int a, double b, long c, float d, int e, double f, long g, float h, int i, double j, long k,
            float l, int m, double n, long o, float p, int q, double r, Object last) {
        show("many", List.of(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, last.getClass()));
    }

    static void introduce() {
        Thread thread = Thread.currentThread();
        show("thread", List.of(thread, thread.isDaemon(), thread.getState(), Thread.holdsLock(Probe.class)));
    }

    static void show(String label, Object value) {
        StringBuilder line = new StringBuilder(label + " ");
        Arrays.deepToString(new Object[] {value}).chars().forEach(unit -> line.append(
                unit >= ' ' && unit <= '~' ? Character.toString(unit) : "\\" + Integer.toHexString(unit)));
        System.out.println(line);
    }

    @Override
    public String toString() {
        return Arrays.asList(z, b, c, s, i, j, f, d, l, sz, sb, sc, ss, si, sj, sf, sd, sl).toString();
    }

    static native void calls(Probe heir);
    static native void fields(Probe heir);
    static native void arrays();
    static native void strings(String text);
    static native void classes(ClassLoader loader, byte[] file);
    static native int registered(int value);
    static native int unregister();
    static synchronized native void references();
    static native void unbalanced(boolean pushes);
    static native void frames();
    static native void oddValues(Probe heir);
    static native void exceptions(Throwable given);
    static native ByteBuffer buffers(ByteBuffer direct, ByteBuffer onHeap);
    static native void threads(ThreadGroup group);
    static native void fault(long address);
    static native int overflow(int depth);
    static native void misuse();
    static native void giveUp();

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        System.loadLibrary("probe");
        switch (args.length == 0 ? "" : args[0]) {
            case "fault" -> fault(24);
            case "overflow" -> overflow(0);
            case "misuse" -> misuse();
            case "giveUp" -> giveUp();
            default -> everyFamily();
        }
    }

    private static void everyFamily() throws IOException, ReflectiveOperationException {
        calls(new Heir());
        fields(new Heir());
        arrays();
        List.of("plain", "a\0\u00e9", "\u20ac\ud83d\ude00 and a lone \ud800").forEach(Probe::strings);
        try (InputStream file = Probe.class.getResourceAsStream("Probe.class")) {
            classes(new ClassLoader(null) {}, file.readAllBytes());
        }
        showThrown(newMirror()::get);
        show("registered", List.of(registered(21), unregister()));
        showThrown(() -> registered(21));
        references();
        show("still locked", Thread.holdsLock(Probe.class));
        frames();
        oddValues(new Heir());
        Object shared = new StringBuilder();
        synchronized (shared) {
            monitors(new Heir(), shared);
        }
        showMonitors();
        showThrown(() -> exceptions(new IllegalStateException("given")));
        ByteBuffer direct = ByteBuffer.allocateDirect(16).put("from Java".getBytes(StandardCharsets.US_ASCII));
        show("buffer", StandardCharsets.US_ASCII.decode(buffers(direct, ByteBuffer.allocate(1))));
        threads(new ThreadGroup("guests"));
    }

    private static synchronized native void monitors(Object own, Object shared);

    static void showMonitors() {
        long[] self = {Thread.currentThread().getId()};
        MonitorInfo[] all = ManagementFactory.getThreadMXBean().getThreadInfo(self, true, false)[0].getLockedMonitors();
        for (MonitorInfo held : all) {
            StackTraceElement frame = held.getLockedStackFrame();
            show("monitor", held.getClassName() + " in " + (frame == null ? "no frame" : frame.getMethodName()));
        }
    }

    /** Runs a {@code new} instruction of {@code Class}, which AllocObject has to refuse as well. */
    private static Supplier<?> newMirror() throws ReflectiveOperationException {
        Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
        Object instance = factory.getMethod("getReflectionFactory").invoke(null);
        Constructor<?> constructor = (Constructor<?>) factory
                .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                .invoke(instance, Class.class, Object.class.getConstructor());
        return () -> {
            try {
                return constructor.newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        };
    }

    private static void showThrown(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | LinkageError thrown) {
            show("thrown", thrown);
        }
    }
}
