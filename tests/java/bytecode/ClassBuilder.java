package bytecode;

import static bytecode.Opcode.ALOAD;
import static bytecode.Opcode.INVOKESPECIAL;
import static java.lang.reflect.Modifier.PUBLIC;
import static java.lang.reflect.Modifier.STATIC;

import java.util.function.Consumer;

/** Writes classes that javac cannot. Access flags are those of {@link java.lang.reflect.Modifier}. */
public final class ClassBuilder {
    private static final int MAGIC = 0xcafebabe;
    private static final int JAVA_17 = 61;
    private static final int SUPER = 0x20;

    private final ConstantPool pool = new ConstantPool();
    private final Bytes head = new Bytes();
    private final Bytes fields = new Bytes();
    private final Bytes methods = new Bytes();
    private int fieldCount;
    private int methodCount;

    /** A public class with a public constructor that takes nothing. Names are binary names. */
    public ClassBuilder(String name, String superclass, String... interfaces) {
        head.u2(PUBLIC | SUPER).u2(pool.type(internal(name))).u2(pool.type(internal(superclass))).u2(interfaces.length);
        for (String implemented : interfaces) {
            head.u2(pool.type(internal(implemented)));
        }
        method(PUBLIC, "<init>", "()V", code -> {
            code.load(ALOAD, 0);
            code.invoke(INVOKESPECIAL, internal(superclass), "<init>", "()V");
        });
    }

    public ClassBuilder(String name) {
        this(name, "java.lang.Object");
    }

    public static String internal(String binaryName) {
        return binaryName.replace('.', '/');
    }

    public ClassBuilder field(int access, String name, String descriptor) {
        fields.u2(access).u2(pool.utf8(name)).u2(pool.utf8(descriptor)).u2(0);
        fieldCount++;
        return this;
    }

    /** Adds a method that returns what its body leaves on the stack. */
    public ClassBuilder method(int access, String name, String descriptor, Consumer<Code> body) {
        Code code = new Code(pool);
        body.accept(code);
        methods.u2(access).u2(pool.utf8(name)).u2(pool.utf8(descriptor));
        methods.u2(1).u2(pool.utf8("Code")).addSized(code.finish(descriptor, (access & STATIC) == 0));
        methodCount++;
        return this;
    }

    public ClassBuilder staticMethod(String name, String descriptor, Consumer<Code> body) {
        return method(PUBLIC | STATIC, name, descriptor, body);
    }

    public byte[] bytes() {
        // This may add a constant, so it comes before the pool is written.
        Bytes attributes = pool.attributes();
        return new Bytes().u4(MAGIC).u2(0).u2(JAVA_17).add(pool.entries()).add(head)
                .u2(fieldCount).add(fields).u2(methodCount).add(methods).add(attributes).toArray();
    }
}
