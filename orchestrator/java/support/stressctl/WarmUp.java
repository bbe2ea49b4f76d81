package stressctl;

import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * What a template of vm-worker's fork server runs once, so that no test has to load and link it again.
 *
 * <p>Every test inherits what this leaves. So it prints nothing, makes no thread, and asks for no variable, pid or
 * random number. Every slot waits for it, so it holds only what most tests need.
 */
public final class WarmUp {
    private WarmUp() {}

    public static void main(String[] arguments) throws Throwable {
        wrapper();
        methodHandles();
        lambdas(arguments.length);
        concatenation();
    }

    /** The steps of {@link MainWrapper}, whose own main would end the VM. */
    private static void wrapper() throws Exception {
        Class.forName("stressctl.MainWrapper").getMethod("main", String[].class);
        Class.forName("stressctl.MainThread");
        Class.forName("stressctl.Ending");
        Class.forName("stressctl.jtreg.Wrapper", false, WarmUp.class.getClassLoader());
        System.clearProperty("stressctl.status");
        Class.forName("java.lang.Shutdown");
        // The verifier loads it for any class that throws one.
        Class.forName("java.lang.AssertionError");
        // From 21 on, reflection makes method handles for each shape of method.
        Method method = WarmUp.class.getDeclaredMethod("likeMain", String[].class);
        method.setAccessible(true);
        method.invoke(null, (Object) new String[0]);
        try (OutputStream file = new FileOutputStream("/dev/null", true); PrintStream out = new PrintStream(file)) {
            out.println("started");
        }
    }

    private static void methodHandles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle twice = lookup.findStatic(WarmUp.class, "twice", MethodType.methodType(int.class, int.class));
        MethodHandle length = lookup.findVirtual(String.class, "length", MethodType.methodType(int.class));
        Object boxed = (int) twice.invokeExact((int) length.invokeExact("text"));
        twice.invoke(boxed);
    }

    private static void lambdas(int captured) {
        IntUnaryOperator reference = WarmUp::twice;
        Supplier<Object> capturing = () -> reference.applyAsInt(captured);
        Runnable plain = () -> {};
        capturing.get();
        plain.run();
    }

    /** This library is compiled without invokedynamic concatenation, and by JDK 8 too, so the factory is called by hand. */
    private static void concatenation() throws Throwable {
        MethodType bootstrap = MethodType.methodType(
                CallSite.class, MethodHandles.Lookup.class, String.class, MethodType.class, String.class, Object[].class);
        MethodHandle factory = MethodHandles.lookup().findStatic(
                Class.forName("java.lang.invoke.StringConcatFactory"), "makeConcatWithConstants", bootstrap);
        String text = (String) concatenator(factory, "a \1", int.class).invokeExact(1);
        text = (String) concatenator(factory, "a \1", String.class).invokeExact(text);
        concatenator(factory, "a \1 b \1", String.class, long.class).invoke(text, 1L);
    }

    private static MethodHandle concatenator(MethodHandle factory, String recipe, Class<?>... parts) throws Throwable {
        MethodType type = MethodType.methodType(String.class, parts);
        CallSite site = (CallSite) factory.invokeExact(MethodHandles.lookup(), "concat", type, recipe, new Object[0]);
        return site.getTarget();
    }

    private static void likeMain(String[] arguments) {}

    private static int twice(int number) {
        return 2 * number;
    }
}
