import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** invokedynamic and dynamic constants with our own bootstrap methods: each links once, lazily, and a failure sticks. */
public class DynamicLinkage implements Opcodes {
    static final String PREFIX = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
    static final Handle CONSTANT = new Handle(H_INVOKESTATIC, "DynamicLinkage", "constant",
            PREFIX + "Ljava/lang/Class;[Ljava/lang/Object;)Ljava/lang/Object;", false);
    static final Handle LINK = new Handle(H_INVOKESTATIC, "DynamicLinkage", "link",
            PREFIX + "Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;)Ljava/lang/invoke/CallSite;", false);
    static final Handle MAX = new Handle(H_INVOKESTATIC, "java/lang/Math", "max", "(JJ)J", false);

    static int generated;

    static Object constant(Lookup caller, String name, Class<?> type, Object... arguments) {
        System.out.println("  resolving " + name + " as " + type + " with " + Arrays.toString(arguments));
        return switch (name) {
            case "nothing" -> null;
            case "failing" -> throw new IllegalStateException();
            default -> arguments[0];
        };
    }

    static CallSite link(Lookup caller, String name, MethodType type, MethodHandle target) {
        System.out.println("  linking " + name + type + " in " + caller.lookupClass().getName());
        return name.equals("nothing") ? null : new ConstantCallSite(target);
    }

    static void run(String result, Consumer<MethodVisitor> body) throws Throwable {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, 0, "DynamicLinkage$Site" + generated++, null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "run", "()" + result, null, null);
        body.accept(code);
        code.visitInsn(Type.getType(result).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
        Lookup lookup = MethodHandles.lookup();
        MethodHandle run = lookup.unreflect(lookup.defineClass(writer.toByteArray()).getDeclaredMethod("run"));
        System.out.println("defined");
        String last = null;
        for (int i = 0; i < 400; i++) {
            String outcome;
            try {
                outcome = String.valueOf((Object) run.invoke());
            } catch (LinkageError e) {
                outcome = e.getClass().getName();
            }
            if (!outcome.equals(last)) {
                System.out.println("  gives " + outcome);
            }
            last = outcome;
        }
    }

    static void load(String name, String type, Object... arguments) throws Throwable {
        run(type, code -> code.visitLdcInsn(new ConstantDynamic(name, type, CONSTANT, arguments)));
    }

    static void callTwice(String name, Handle target) throws Throwable {
        run("J", code -> {
            code.visitLdcInsn(5L);
            for (long operand : new long[] {1L << 40, -1}) {
                code.visitLdcInsn(operand);
                code.visitInvokeDynamicInsn(name, "(JJ)J", LINK, target);
            }
        });
    }

    public static void main(String[] args) throws Throwable {
        load("arguments", "Ljava/lang/Object;", "text", 1, 2L, 3f, 4.0, Type.getType("[I"), Type.getMethodType("(I)V"), MAX);
        load("wide", "J", Long.MIN_VALUE);
        load("real", "D", 0.1);
        load("widened", "F", 7);
        load("nested", "I", new ConstantDynamic("inner", "I", CONSTANT, 42));
        load("nothing", "Ljava/lang/String;");
        load("mistyped", "Ljava/lang/String;", 1);
        load("failing", "I");
        run("Ljava/lang/Object;", code -> code.visitLdcInsn(new Handle(H_GETSTATIC, "java/lang/Math", "PI", "D", false)));
        run("Ljava/lang/Object;", code -> code.visitLdcInsn(Type.getMethodType("(LAbsent;)V")));
        callTwice("max", MAX);
        callTwice("nothing", MAX);
        callTwice("mistyped", new Handle(H_INVOKESTATIC, "java/lang/Math", "max", "(II)I", false));
        callTwice("absent", new Handle(H_INVOKESTATIC, "java/lang/Math", "absent", "(JJ)J", false));
    }
}
