import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;

/** An agent that redefines and retransforms classes under hot callers. The argument is the folder of the second versions. */
public class Redefinition {
    private static final int HOT = 30_000;
    private static final MethodHandle HANDLE = find();
    private static final MethodHandle SITE = new ConstantCallSite(HANDLE).dynamicInvoker();
    private static MethodHandle variableHandle = HANDLE;
    private static Instrumentation instrumentation;
    private static Path second;

    public static void premain(String options, Instrumentation given) {
        System.out.println("premain " + options);
        instrumentation = given;
    }

    public static void agentmain(String options, Instrumentation given) {
        System.out.println("agentmain " + options);
        instrumentation = given;
    }

    private static MethodHandle find() {
        try {
            return MethodHandles.lookup().findStatic(Subject.class, "number", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    public static void main(String[] arguments) throws Throwable {
        second = Path.of(arguments[0]);
        Subject subject = new Subject() { };
        IntSupplier reference = Subject::number;
        Method reflected = Subject.class.getDeclaredMethod("number");
        System.out.println(hot(subject, reference));
        if (instrumentation == null) {
            var self = com.sun.tools.attach.VirtualMachine.attach(String.valueOf(ProcessHandle.current().pid()));
            self.loadAgent(arguments[1], "late");
            self.detach();
        }

        System.out.println(Subject.around(() -> redefine(Subject.class, Shape.class)));
        System.out.println(Subject.around(() -> { }));
        System.out.println(sum(subject, reference) + " " + hot(subject, reference));
        System.out.println(reflected.invoke(null) + " " + reflected.getAnnotation(Subject.Mark.class).value());
        System.out.println(Subject.class.getDeclaredMethod("number").getAnnotation(Subject.Mark.class).value());
        System.out.println(Subject.class.getDeclaredField("kept").getAnnotation(Subject.Mark.class).value() + " " + Subject.kept);

        redefine(Subject.Unused.class);
        System.out.println(Subject.Unused.TEXT + " " + Subject.Unused.class.getDeclaredField("TEXT").get(null));
        refusals();
        retransformations();
    }

    private static String hot(Subject subject, IntSupplier reference) throws Throwable {
        long total = 0;
        for (int call = 0; call < HOT; call++) {
            total += sum(subject, reference);
        }
        return total / HOT + " remainder " + total % HOT;
    }

    /** Each way to call has a digit of its own. */
    private static int sum(Subject subject, IntSupplier reference) throws Throwable {
        Shape shape = subject;
        return Subject.number() + 10 * subject.virtual() + 100 * shape.corners() + 1_000 * (int) HANDLE.invokeExact()
                + 10_000 * (int) SITE.invokeExact() + 100_000 * (int) variableHandle.invokeExact()
                + 1_000_000 * reference.getAsInt();
    }

    private static void redefine(Class<?>... classes) {
        try {
            ClassDefinition[] definitions = new ClassDefinition[classes.length];
            for (int index = 0; index < classes.length; index++) {
                definitions[index] = new ClassDefinition(classes[index], secondVersion(classes[index]));
            }
            instrumentation.redefineClasses(definitions);
        } catch (Exception | LinkageError failure) {
            System.out.println(failure);
        }
    }

    private static byte[] secondVersion(Class<?> type) throws Exception {
        return Files.readAllBytes(second.resolve(type.getName() + ".class"));
    }

    private static void refusals() throws Exception {
        for (String name : List.of("Field", "MoreMethods", "FewerMethods", "Supertype", "Modifier", "MethodModifier")) {
            redefine(Class.forName("Refused$" + name));
        }
        byte[] bytes = secondVersion(Subject.class);
        for (ClassDefinition definition : List.of(
                new ClassDefinition(Subject.class, Arrays.copyOf(bytes, bytes.length - 1)),
                new ClassDefinition(Subject.Unused.class, bytes),
                new ClassDefinition(Subject.class, replace(bytes, "\u0005\u00ac", "\u0001\u00ac")),
                new ClassDefinition(int[].class, bytes))) {
            try {
                instrumentation.redefineClasses(definition);
            } catch (Exception | LinkageError failure) {
                System.out.println(failure.getClass());
            }
        }
        System.out.println(Subject.number());
    }

    private static byte[] replace(byte[] bytes, String old, String replacement) {
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        return text.replace(old, replacement).getBytes(StandardCharsets.ISO_8859_1);
    }

    private static ClassFileTransformer replacing(String className, String old, String replacement) {
        return new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
                return className.equals(name) ? replace(bytes, old, replacement) : null;
            }
        };
    }

    /** What a transformer that cannot retransform has done stays, and what the others have done is undone. */
    private static void retransformations() throws Exception {
        ClassFileTransformer undone = replacing("Subject$Late", "wheel", "WHEEL");
        instrumentation.addTransformer(replacing("Subject$Late", "spare", "SPARE"), false);
        instrumentation.addTransformer(undone, true);
        System.out.println(Subject.Late.text());
        instrumentation.removeTransformer(undone);
        instrumentation.retransformClasses(Subject.Late.class);
        System.out.println(Subject.Late.text());

        ClassFileTransformer ofLibrary = replacing("java/util/Optional", "Optional.empty", "Optional.vague");
        System.out.println(java.util.Optional.empty());
        instrumentation.addTransformer(ofLibrary, true);
        instrumentation.retransformClasses(java.util.Optional.class, Object.class, String.class, Thread.class);
        System.out.println(java.util.Optional.empty());
        instrumentation.removeTransformer(ofLibrary);
        instrumentation.retransformClasses(java.util.Optional.class);
        System.out.println(java.util.Optional.empty());
    }
}
