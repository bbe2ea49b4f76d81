import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Method selection and linkage errors among classes that javac would refuse to compile together (JVMS 5.4). */
public class Linkage extends ClassLoader implements Opcodes {
    static final String OBJECT = "java/lang/Object";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;

    final Map<String, ClassWriter> classes = new HashMap<>();

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        ClassWriter writer = classes.get(name.replace('.', '/'));
        if (writer == null) {
            throw new ClassNotFoundException(name);
        }
        byte[] bytes = writer.toByteArray();
        return defineClass(name, bytes, 0, bytes.length);
    }

    ClassWriter type(int access, String name, String parent, String... interfaces) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V11, access, name, null, parent, interfaces);
        if ((access & ACC_INTERFACE) == 0) {
            MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            constructor.visitVarInsn(ALOAD, 0);
            constructor.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
            constructor.visitInsn(RETURN);
            constructor.visitMaxs(0, 0);
        }
        classes.put(name, writer);
        return writer;
    }

    static void method(ClassWriter owner, int access, String name, int result) {
        MethodVisitor code = owner.visitMethod(access, name, "()I", null, null);
        if ((access & (ACC_ABSTRACT | ACC_NATIVE)) == 0) {
            code.visitLdcInsn(result);
            code.visitInsn(IRETURN);
            code.visitMaxs(0, 0);
        }
    }

    static void create(MethodVisitor code, String type) {
        code.visitTypeInsn(NEW, type);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, type, "<init>", "()V", false);
    }

    /** Runs the code often enough to be compiled, in a new class of the package, and prints each change of outcome. */
    void probe(String title, String inPackage, Consumer<MethodVisitor> body) throws ReflectiveOperationException {
        String name = inPackage + "/Probe" + classes.size();
        MethodVisitor code = type(ACC_PUBLIC, name, OBJECT).visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()I", null, null);
        body.accept(code);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
        java.lang.reflect.Method run = null;
        Object last = null;
        for (int i = 0; i < 120; i++) {
            Object outcome;
            try {
                run = run == null ? loadClass(name.replace('/', '.')).getMethod("run") : run;
                outcome = run.invoke(null);
            } catch (InvocationTargetException e) {
                outcome = e.getCause().toString().replaceAll("@(0x)?[0-9a-f]+", "@");
            }
            if (!outcome.equals(last)) {
                System.out.println(title + ": " + outcome);
            }
            last = outcome;
        }
    }

    void call(String inPackage, String receiver, int opcode, String owner, String name) throws ReflectiveOperationException {
        probe(inPackage + " calls " + owner + "." + name + " by " + opcode + " on " + receiver, inPackage, code -> {
            if (receiver != null) {
                create(code, receiver);
            }
            code.visitMethodInsn(opcode, owner, name, "()I", opcode == INVOKEINTERFACE);
        });
    }

    void packagePrivateOverriding() throws ReflectiveOperationException {
        method(type(ACC_PUBLIC, "p/A", OBJECT), 0, "m", 1);
        method(type(ACC_PUBLIC, "q/B", "p/A"), ACC_PUBLIC, "m", 2);
        method(type(ACC_PUBLIC, "p/C", "q/B"), ACC_PUBLIC, "m", 3);
        method(type(ACC_PUBLIC, "q/D", "p/C"), ACC_PUBLIC, "m", 4);
        method(type(ACC_PUBLIC, "p/Private", "p/A"), ACC_PRIVATE, "m", 5);
        method(type(ACC_PUBLIC, "p/Static", "p/A"), ACC_STATIC, "m", 6);
        for (String receiver : new String[] {"p/A", "q/B", "p/C", "q/D", "p/Private", "p/Static"}) {
            call("p", receiver, INVOKEVIRTUAL, "p/A", "m");
        }
        call("q", "p/C", INVOKEVIRTUAL, "q/B", "m");
        call("q", "q/B", INVOKEVIRTUAL, "p/A", "m");
    }

    void interfaceSelection() throws ReflectiveOperationException {
        method(type(INTERFACE, "p/I", OBJECT), ACC_PUBLIC, "m", 10);
        method(type(INTERFACE, "p/J", OBJECT), ACC_PUBLIC, "m", 20);
        method(type(INTERFACE, "p/Abstract", OBJECT), ACC_PUBLIC | ACC_ABSTRACT, "m", 0);
        method(type(INTERFACE, "p/Erased", OBJECT, "p/I"), ACC_PUBLIC | ACC_ABSTRACT, "m", 0);
        type(ACC_PUBLIC, "p/Conflict", OBJECT, "p/I", "p/J");
        type(ACC_PUBLIC, "p/OneDefault", OBJECT, "p/Abstract", "p/I");
        type(ACC_PUBLIC, "p/NoBody", OBJECT, "p/Erased");
        method(type(ACC_PUBLIC, "p/Weaker", OBJECT, "p/I"), ACC_PROTECTED, "m", 30);
        for (String receiver : new String[] {"p/OneDefault", "p/NoBody", "p/Weaker", "p/A"}) {
            call("p", receiver, INVOKEINTERFACE, "p/I", "m");
        }
        call("p", "p/OneDefault", INVOKEINTERFACE, "p/Abstract", "m");
        call("p", "p/OneDefault", INVOKEVIRTUAL, "p/OneDefault", "m");
        call("p", "p/NoBody", INVOKEVIRTUAL, "p/NoBody", "m");
        call("p", "p/Conflict", INVOKEVIRTUAL, "p/Conflict", "m");
        call("p", "p/OneDefault", INVOKEVIRTUAL, "p/I", "m");
        call("p", "p/A", INVOKEINTERFACE, "p/A", "m");
    }

    /** The class that the call names only inherits the method from an interface. */
    void virtualCallsOfInterfaceMethods() throws ReflectiveOperationException {
        for (String source : new String[] {"p/I", "p/Abstract"}) {
            String base = source + "Base";
            type(ACC_PUBLIC, base, OBJECT, source);
            for (int access : new int[] {ACC_PUBLIC, ACC_PROTECTED, 0, ACC_PRIVATE}) {
                String heir = base + access;
                method(type(ACC_PUBLIC, heir, base), access, "m", 40 + access);
                call("q", heir, INVOKEVIRTUAL, base, "m");
                if (access != ACC_PRIVATE) {
                    call("q", heir, INVOKEINTERFACE, source, "m");
                    probe("a handle calls " + heir, "q", code -> {
                        code.visitLdcInsn(new Handle(H_INVOKEVIRTUAL, base, "m", "()I", false));
                        create(code, heir);
                        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invoke", "(L" + base + ";)I", false);
                    });
                }
            }
        }
    }

    void handlesOfTheWrongKind() throws ReflectiveOperationException {
        method(type(INTERFACE, "p/Statics", OBJECT), ACC_PUBLIC | ACC_STATIC, "m", 50);
        Handle[] handles = {
            new Handle(H_INVOKESTATIC, "p/Members", "instance", "()I", false),
            new Handle(H_INVOKESTATIC, "p/I", "m", "()I", true),
            new Handle(H_INVOKEVIRTUAL, "p/Members", "guarded", "()I", false),
            new Handle(H_INVOKESPECIAL, "p/Members", "guarded", "()I", false),
            new Handle(H_INVOKEINTERFACE, "p/Statics", "m", "()I", true),
            new Handle(H_INVOKESPECIAL, "p/Statics", "m", "()I", true),
            new Handle(H_INVOKESPECIAL, "p/I", "m", "()I", true),
            new Handle(H_GETSTATIC, "p/Members", "own", "I", false),
            new Handle(H_GETFIELD, "p/Members", "local", "I", false),
        };
        for (Handle handle : handles) {
            probe("load " + handle, "p", code -> {
                code.visitLdcInsn(handle);
                code.visitInsn(ICONST_0);
            });
        }
    }

    /** The first class of each circle is defined from its bytes, and the loader cannot find it by name. */
    void circlesThroughDefineClass() {
        type(ACC_PUBLIC, "q/Itself", "q/Itself");
        type(INTERFACE, "q/ItsOwnInterface", OBJECT, "q/ItsOwnInterface");
        type(ACC_PUBLIC, "q/Head", "q/Tail");
        type(ACC_PUBLIC, "q/Tail", "q/Head");
        for (String name : new String[] {"q/Itself", "q/ItsOwnInterface", "q/Head"}) {
            byte[] bytes = classes.remove(name).toByteArray();
            try {
                System.out.println(defineClass(null, bytes, 0, bytes.length));
            } catch (LinkageError e) {
                System.out.println(e);
            }
        }
    }

    void members() throws ReflectiveOperationException {
        ClassWriter members = type(ACC_PUBLIC, "p/Members", OBJECT);
        method(members, ACC_PRIVATE | ACC_STATIC, "secret", 1);
        method(members, ACC_PROTECTED | ACC_STATIC, "guarded", 2);
        method(members, ACC_PUBLIC | ACC_STATIC | ACC_NATIVE, "unbound", 0);
        method(members, ACC_PUBLIC | ACC_FINAL, "instance", 3);
        members.visitField(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "constant", "I", null, 42);
        members.visitField(ACC_STATIC, "local", "I", null, 43);
        members.visitField(ACC_PUBLIC, "own", "I", null, null);
        for (String name : new String[] {"secret", "guarded", "unbound", "instance", "absent"}) {
            call("q", null, INVOKESTATIC, "p/Members", name);
        }
        call("p", null, INVOKESTATIC, "p/Members", "guarded");
        call("p", "p/Members", INVOKEVIRTUAL, "p/Members", "guarded");
        for (String field : new String[] {"constant", "local", "own", "absent"}) {
            probe("read " + field, "q", code -> code.visitFieldInsn(GETSTATIC, "p/Members", field, "I"));
        }
        probe("write constant", "p", code -> {
            code.visitInsn(ICONST_1);
            code.visitInsn(DUP);
            code.visitFieldInsn(PUTSTATIC, "p/Members", "constant", "I");
        });
    }

    void hierarchy() throws ReflectiveOperationException {
        type(0, "p/Hidden", OBJECT);
        type(ACC_PUBLIC | ACC_ABSTRACT, "p/Partial", OBJECT);
        type(ACC_PUBLIC, "q/ExtendsHidden", "p/Hidden");
        type(ACC_PUBLIC, "q/ExtendsFinal", "java/lang/String");
        type(ACC_PUBLIC, "q/ExtendsInterface", "p/I");
        type(ACC_PUBLIC, "q/ExtendsSealed", OBJECT, "java/lang/constant/ConstantDesc");
        type(ACC_PUBLIC, "q/ImplementsClass", OBJECT, "p/A");
        type(ACC_PUBLIC, "q/ExtendsMagic", "jdk/internal/reflect/MethodAccessorImpl");
        type(ACC_PUBLIC, "q/Orphan", "q/Absent");
        type(ACC_PUBLIC, "q/Egg", "q/Hen");
        type(ACC_PUBLIC, "q/Hen", "q/Egg");
        method(type(ACC_PUBLIC, "q/OverridesFinal", "p/Members"), ACC_PUBLIC, "instance", 0);
        String[] types = {
            "p/Hidden", "p/Partial", "p/I", "q/Absent", "q/ExtendsHidden", "q/ExtendsFinal", "q/ExtendsInterface",
            "q/ExtendsSealed", "q/ImplementsClass", "q/Orphan", "q/Egg", "q/OverridesFinal", "sun/nio/ch/Net",
            "q/ExtendsMagic",
        };
        for (String type : types) {
            probe("new " + type, "q", code -> {
                code.visitTypeInsn(NEW, type);
                code.visitInsn(ICONST_0);
            });
        }
        probe("null needs no class", "q", code -> {
            code.visitInsn(ACONST_NULL);
            code.visitTypeInsn(CHECKCAST, "q/Absent");
            code.visitTypeInsn(INSTANCEOF, "q/Absent");
        });
    }

    void nests() throws ReflectiveOperationException {
        type(ACC_PUBLIC, "p/Host", OBJECT).visitNestMember("p/Listed");
        for (String host : new String[] {"p/Host", "p/Absent", "q/B"}) {
            String name = "p/Guest" + classes.size();
            ClassWriter guest = type(ACC_PUBLIC, name, OBJECT);
            guest.visitNestHost(host);
            method(guest, ACC_PRIVATE | ACC_STATIC, "secret", 1);
            call("p", null, INVOKESTATIC, name, "secret");
        }
    }

    void memberBeforeSignature() throws ReflectiveOperationException {
        Handle[] handles = {
            new Handle(H_INVOKESTATIC, "p/A", "absent", "(Lq/Absent;)V", false),
            new Handle(H_GETSTATIC, "p/A", "absent", "Lq/Absent;", false),
        };
        for (Handle handle : handles) {
            probe("load " + handle, "p", code -> {
                code.visitLdcInsn(handle);
                code.visitInsn(ICONST_0);
            });
        }
    }

    /** In a descriptor, a hidden class's name does not mean the hidden class. */
    void hiddenSelfReference() throws IllegalAccessException {
        ClassWriter writer = type(0, "Selfish", OBJECT);
        MethodVisitor code = writer.visitMethod(0, "self", "()LSelfish;", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        try {
            MethodHandles.lookup().defineHiddenClass(writer.toByteArray(), false);
            System.out.println("a hidden class passes for its namesake");
        } catch (NoClassDefFoundError e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Linkage loader = new Linkage();
        loader.packagePrivateOverriding();
        loader.interfaceSelection();
        loader.members();
        loader.hierarchy();
        method(loader.type(ACC_PUBLIC | ACC_ABSTRACT, "p/Hollowed", "p/A"), ACC_ABSTRACT, "m", 0);
        loader.type(ACC_PUBLIC, "p/Hollow", "p/Hollowed");
        loader.call("p", "p/Hollow", INVOKEVIRTUAL, "p/A", "m");
        loader.nests();
        loader.hiddenSelfReference();
        loader.memberBeforeSignature();
        loader.virtualCallsOfInterfaceMethods();
        loader.handlesOfTheWrongKind();
        loader.circlesThroughDefineClass();
    }
}
