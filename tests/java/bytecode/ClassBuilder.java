package bytecode;

import java.util.Arrays;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Writes classes that javac cannot. A catalog that uses it lists {@code java.base/jdk.internal.org.objectweb.asm}. */
public final class ClassBuilder implements Opcodes {
    private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);

    /** A public class with a public constructor that takes nothing. Names are binary names. */
    public ClassBuilder(String name, String superclass, String... interfaces) {
        String[] internalInterfaces = Arrays.stream(interfaces).map(ClassBuilder::internal).toArray(String[]::new);
        writer.visit(V17, ACC_PUBLIC | ACC_SUPER, internal(name), null, internal(superclass), internalInterfaces);
        method(ACC_PUBLIC, "<init>", "()V", code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, internal(superclass), "<init>", "()V", false);
        });
    }

    public ClassBuilder(String name) {
        this(name, "java.lang.Object");
    }

    public static String internal(String binaryName) {
        return binaryName.replace('.', '/');
    }

    public ClassBuilder field(int access, String name, String descriptor) {
        writer.visitField(access, name, descriptor, null, null);
        return this;
    }

    /** Adds a method that returns what its body leaves on the stack. */
    public ClassBuilder method(int access, String name, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(access, name, descriptor, null, null);
        body.accept(code);
        code.visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
        return this;
    }

    public ClassBuilder staticMethod(String name, String descriptor, Consumer<MethodVisitor> body) {
        return method(ACC_PUBLIC | ACC_STATIC, name, descriptor, body);
    }

    public byte[] bytes() {
        return writer.toByteArray();
    }
}
