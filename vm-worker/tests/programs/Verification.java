import java.util.Arrays;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Malformed and ill-typed class files are refused with the right error, with and without stack map frames. */
public class Verification extends ClassLoader implements Opcodes {
    static String load(String name, byte[] bytes) {
        try {
            Verification loader = new Verification();
            loader.defineClass(name, bytes, 0, bytes.length);
            Class.forName(name, true, loader);
            return "accepted";
        } catch (LinkageError | ClassNotFoundException | SecurityException e) {
            return e.getClass().getSimpleName();
        }
    }

    static byte[] build(int version, Consumer<MethodVisitor> body) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(version, ACC_PUBLIC, "Subject", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "run", "(Ljava/lang/Object;)I", null, null);
        body.accept(code);
        code.visitMaxs(2, 2);
        return writer.toByteArray();
    }

    static void verify(String title, Consumer<MethodVisitor> prefix, int... opcodes) {
        Consumer<MethodVisitor> body = prefix.andThen(code -> Arrays.stream(opcodes).forEach(code::visitInsn));
        System.out.println(title + ": " + load("Subject", build(V17, body)) + ", with a fallback "
                + load("Subject", build(V1_6, body)) + ", old format " + load("Subject", build(V1_5, body)));
    }

    public static void main(String[] args) {
        Consumer<MethodVisitor> nothing = code -> {};
        Consumer<MethodVisitor> argument = code -> code.visitVarInsn(ALOAD, 0);
        verify("well typed", nothing, ICONST_1, IRETURN);
        verify("underflow", nothing, ICONST_1, IADD, IRETURN);
        verify("overflow", nothing, ICONST_1, DUP, DUP, IRETURN);
        verify("float as int", nothing, FCONST_1, IRETURN);
        verify("half a long", nothing, LCONST_1, POP, IRETURN);
        verify("falls off the end", nothing, ICONST_1);
        verify("wrong return", nothing, RETURN);
        verify("int as array", nothing, ICONST_1, ARRAYLENGTH, IRETURN);
        verify("object as array", argument, ARRAYLENGTH, IRETURN);
        verify("object thrown", argument, ATHROW);
        verify("unset local", code -> code.visitVarInsn(ILOAD, 1), IRETURN);
        verify("local out of range", code -> code.visitVarInsn(ILOAD, 9), IRETURN);
        verify("unconstructed", code -> code.visitTypeInsn(NEW, "java/lang/Error"), ATHROW);
        verify("object as string",
                argument.andThen(code -> code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "length", "()I", false)), IRETURN);
        verify("object as interface",
                argument.andThen(code -> code.visitMethodInsn(INVOKEINTERFACE, "java/util/List", "size", "()I", true)), IRETURN);
        verify("branch without a frame", argument.andThen(code -> {
            Label next = new Label();
            code.visitJumpInsn(IFNULL, next);
            code.visitLabel(next);
        }), ICONST_1, IRETURN);
        for (String array : new String[] {"[I", "[[I", "[Ljava/lang/Object;"}) {
            for (String wanted : new String[] {"Ljava/util/List;", "[Ljava/util/List;", "Ljava/lang/Cloneable;", "Ljava/lang/String;"}) {
                verify(array + " as " + wanted, argument.andThen(code -> {
                    code.visitTypeInsn(CHECKCAST, array);
                    code.visitMethodInsn(INVOKESTATIC, "Subject", "take", "(" + wanted + ")I", false);
                }), IRETURN);
            }
        }
        Object[] three = {INTEGER, INTEGER, INTEGER};
        for (int kind : new int[] {F_CHOP, F_APPEND}) {
            Consumer<MethodVisitor> staleFrame = code -> {
                Label next = new Label();
                code.visitJumpInsn(GOTO, next);
                code.visitLabel(next);
                code.visitFrame(kind, three.length, three, 0, null);
                code.visitInsn(ICONST_1);
                code.visitInsn(IRETURN);
            };
            System.out.println("frame of a wrong size: " + load("Subject", build(V17, staleFrame)) + ", with a fallback "
                    + load("Subject", build(V1_6, staleFrame)));
        }

        Consumer<MethodVisitor> throwNull = code -> {
            code.visitInsn(ACONST_NULL);
            code.visitInsn(ATHROW);
        };
        byte[] good = build(V17, throwNull);
        byte[] badMagic = good.clone();
        badMagic[0] = 0;
        System.out.println("magic: " + load("Subject", badMagic));
        System.out.println("future version: " + load("Subject", build(V17 + 1, throwNull)));
        System.out.println("trailing byte: " + load("Subject", Arrays.copyOf(good, good.length + 1)));
        System.out.println("other name: " + load("Other", good));
        System.out.println("reserved package: " + load("java.lang.Subject", good));
        int refused = 0;
        for (int length = 0; length < good.length; length++) {
            refused += load("Subject", Arrays.copyOf(good, length)).equals("ClassFormatError") ? 1 : 0;
        }
        System.out.println("truncations refused: " + refused + " of " + good.length);
    }
}
