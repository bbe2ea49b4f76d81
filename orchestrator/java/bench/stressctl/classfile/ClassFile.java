package stressctl.classfile;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Writes and loads a small class (JVMS chapter 4), so that a harness calls the code under test as compiled Java
 * would: directly, from a call site of its own.
 */
public final class ClassFile {
    private static final int JAVA_8 = 52;
    private static final int ACC_SUPER = 0x20;
    private static final int UTF8 = 1;
    private static final int CLASS = 7;
    private static final int FIELD = 9;
    private static final int METHOD = 10;
    private static final int NAME_AND_TYPE = 12;
    private static final AtomicInteger SERIAL = new AtomicInteger();

    final String name;
    private final Class<?> neighbour;
    private final Class<?> superclass;
    private final Map<String, Integer> constants = new HashMap<>();
    private final Bytes pool = new Bytes();
    private final Bytes fields = new Bytes();
    private final Bytes methods = new Bytes();
    private int fieldCount;
    private int methodCount;

    /** Big-endian, as everything in a class file is. */
    static final class Bytes extends ByteArrayOutputStream {
        Bytes u1(int value) {
            write(value);
            return this;
        }

        Bytes u2(int value) {
            return u1(value >> 8).u1(value);
        }

        Bytes u4(int value) {
            return u2(value >> 16).u2(value);
        }

        Bytes add(Bytes more) {
            write(more.buf, 0, more.count);
            return this;
        }
    }

    /**
     * A final class with a public constructor, in the package and the loader of {@code neighbour}. {@code purpose} goes
     * into its name, for stack traces and profiles.
     */
    public ClassFile(Class<?> neighbour, String purpose, Class<?> superclass) {
        this.name = internalName(neighbour) + "$$" + purpose + "$" + SERIAL.incrementAndGet();
        this.neighbour = neighbour;
        this.superclass = superclass;
        MethodType plain = MethodType.methodType(void.class);
        method(Modifier.PUBLIC, "<init>", plain).load(0).callSpecial(superclass, "<init>", plain).end();
    }

    public boolean canName(Class<?> type) {
        // To the VM, a protected member class is public, and a private one belongs to its package.
        return (type.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0 || isNeighbour(type);
    }

    public boolean canCall(Method method) {
        int access = method.getModifiers();
        return Modifier.isPublic(access) || !Modifier.isPrivate(access) && isNeighbour(method.getDeclaringClass());
    }

    private boolean isNeighbour(Class<?> type) {
        return type.getClassLoader() == neighbour.getClassLoader() && type.getPackage() == neighbour.getPackage();
    }

    public void field(int access, String fieldName, Class<?> type) {
        fields.u2(access).u2(text(fieldName)).u2(text(descriptor(type))).u2(0);
        fieldCount++;
    }

    /** The method is added when its code ends. */
    public Code method(int access, String methodName, MethodType type) {
        return new Code(this, access, methodName, type);
    }

    public Class<?> define() throws ReflectiveOperationException {
        Bytes names = new Bytes().u2(type(name)).u2(type(internalName(superclass)));
        Bytes file = new Bytes().u4(0xCAFEBABE).u2(0).u2(JAVA_8).u2(constants.size() + 1).add(pool);
        file.u2(Modifier.PUBLIC | Modifier.FINAL | ACC_SUPER).add(names).u2(0);
        file.u2(fieldCount).add(fields).u2(methodCount).add(methods).u2(0);
        return load(file.toByteArray());
    }

    private Class<?> load(byte[] bytes) throws ReflectiveOperationException {
        Method lookupIn;
        try {
            lookupIn = MethodHandles.class.getMethod("privateLookupIn", Class.class, Lookup.class);
        } catch (NoSuchMethodException onJava8) {
            Method define = ClassLoader.class.getDeclaredMethod(
                    "defineClass", String.class, byte[].class, int.class, int.class, ProtectionDomain.class);
            define.setAccessible(true);
            return (Class<?>) define.invoke(
                    neighbour.getClassLoader(), null, bytes, 0, bytes.length, neighbour.getProtectionDomain());
        }
        Object lookup = lookupIn.invoke(null, neighbour, MethodHandles.lookup());
        return (Class<?>) Lookup.class.getMethod("defineClass", byte[].class).invoke(lookup, (Object) bytes);
    }

    void addMethod(int access, String methodName, MethodType type, Bytes code) {
        methods.u2(access).u2(text(methodName)).u2(text(type.toMethodDescriptorString()));
        methods.u2(1).u2(text("Code")).u4(code.size()).add(code);
        methodCount++;
    }

    static String internalName(Class<?> type) {
        return type.getName().replace('.', '/');
    }

    int text(String text) {
        Bytes entry = new Bytes().u1(UTF8);
        try {
            new DataOutputStream(entry).writeUTF(text);
        } catch (IOException tooLong) {
            throw new UncheckedIOException(tooLong);
        }
        return constant(entry);
    }

    int type(String internalName) {
        return constant(new Bytes().u1(CLASS).u2(text(internalName)));
    }

    int fieldReference(String owner, String fieldName, Class<?> type) {
        return member(FIELD, owner, fieldName, descriptor(type));
    }

    int methodReference(String owner, String methodName, MethodType type) {
        return member(METHOD, owner, methodName, type.toMethodDescriptorString());
    }

    private int member(int tag, String owner, String memberName, String descriptor) {
        int nameAndType = constant(new Bytes().u1(NAME_AND_TYPE).u2(text(memberName)).u2(text(descriptor)));
        return constant(new Bytes().u1(tag).u2(type(owner)).u2(nameAndType));
    }

    private int constant(Bytes entry) {
        String key = Arrays.toString(entry.toByteArray());
        if (!constants.containsKey(key)) {
            constants.put(key, constants.size() + 1);
            pool.add(entry);
        }
        return constants.get(key);
    }

    private static String descriptor(Class<?> type) {
        return MethodType.methodType(type).toMethodDescriptorString().substring("()".length());
    }
}
