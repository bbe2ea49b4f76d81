import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.Attribute;
import jdk.internal.org.objectweb.asm.ByteVector;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** The words of the format and verification errors that OpenJDK's tests look for. */
public class FormatMessages extends ClassLoader implements Opcodes {
    static final class Raw extends Attribute {
        final byte[] body;

        Raw(String name, int length) {
            super(name);
            body = new byte[length];
        }

        @Override
        protected ByteVector write(ClassWriter writer, byte[] code, int length, int maxStack, int maxLocals) {
            return new ByteVector().putByteArray(body, 0, body.length);
        }
    }

    static void load(int version, int access, Consumer<ClassWriter> members) throws ClassNotFoundException {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(version, access, "Subject", null, "java/lang/Object", null);
        members.accept(writer);
        byte[] bytes = writer.toByteArray();
        try {
            FormatMessages loader = new FormatMessages();
            loader.defineClass("Subject", bytes, 0, bytes.length);
            System.out.println(Class.forName("Subject", true, loader));
        } catch (LinkageError e) {
            // The frames' types lie between the two, and only HotSpot lists them.
            System.out.println(e.toString().replaceAll("(?s)Reason:.*Bytecode:", ""));
        }
    }

    static Consumer<ClassWriter> method(String descriptor, Consumer<MethodVisitor> body) {
        return writer -> {
            MethodVisitor code = writer.visitMethod(ACC_STATIC, "run", descriptor, null, null);
            body.accept(code);
            code.visitMaxs(2, 1);
        };
    }

    public static void main(String[] args) throws ClassNotFoundException {
        for (String name : new String[] {"RuntimeInvisibleAnnotations", "Exceptions"}) {
            load(V17, ACC_ABSTRACT, writer -> {
                MethodVisitor method = writer.visitMethod(ACC_ABSTRACT, "run", "()V", null, null);
                method.visitAttribute(new Raw(name, 2));
                method.visitAttribute(new Raw(name, 2));
            });
        }
        load(V17, 0, writer -> writer.visitAttribute(new Raw("EnclosingMethod", 6)));
        load(V17, 0, writer -> writer.visitAttribute(new Raw("BootstrapMethods", 4)));
        for (String descriptor : new String[] {"L;", "La[b;", "La", "[".repeat(256) + "I"}) {
            load(V17, 0, writer -> writer.visitField(0, "field", descriptor, null, null));
        }
        load(V17, ACC_INTERFACE | ACC_ABSTRACT, writer -> writer.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "<init>", "()I", null, null));
        for (int version : new int[] {V1_6, V17}) {
            load(version, 0, method("()I", code -> code.visitInsn(RETURN)));
            load(version, 0, method("()V", code -> {
                code.visitInsn(ICONST_0);
                code.visitInsn(IRETURN);
            }));
            load(version, 0, method("()V", code -> {
                code.visitInsn(ICONST_0);
                code.visitTypeInsn(ANEWARRAY, "[".repeat(255) + "I");
                code.visitInsn(RETURN);
            }));
        }
    }
}
