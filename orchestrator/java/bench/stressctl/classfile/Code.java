package stressctl.classfile;

import static stressctl.classfile.ClassFile.internalName;

import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import stressctl.classfile.ClassFile.Bytes;

/**
 * The instructions of one method of a {@link ClassFile}. Its only locals are its arguments, and its only branch goes
 * back to the head of one loop, so its stack map is at most one frame that equals the first.
 */
public final class Code {
    private static final int NOP = 0x00;
    private static final int LCONST_1 = 0x0a;
    private static final int SIPUSH = 0x11;
    private static final int ILOAD = 0x15;
    private static final int LLOAD = 0x16;
    private static final int ALOAD = 0x19;
    private static final int AALOAD = 0x32;
    private static final int LSTORE = 0x37;
    private static final int POP = 0x57;
    private static final int POP2 = 0x58;
    private static final int DUP = 0x59;
    private static final int LADD = 0x61;
    private static final int IINC = 0x84;
    private static final int IFEQ = 0x99;
    private static final int IF_ICMPLT = 0xa1;
    private static final int LRETURN = 0xad;
    private static final int ARETURN = 0xb0;
    private static final int RETURN = 0xb1;
    private static final int GETSTATIC = 0xb2;
    private static final int PUTSTATIC = 0xb3;
    private static final int GETFIELD = 0xb4;
    private static final int PUTFIELD = 0xb5;
    private static final int INVOKEVIRTUAL = 0xb6;
    private static final int INVOKESPECIAL = 0xb7;
    private static final int INVOKESTATIC = 0xb8;
    private static final int NEW = 0xbb;
    private static final int CHECKCAST = 0xc0;

    /** Each load may deepen the stack. This is for what else does. */
    private static final int SPARE_STACK = 4;

    private final ClassFile file;
    private final int access;
    private final String name;
    private final MethodType type;
    private final Bytes code = new Bytes();
    private int loads;
    private int loopHead = -1;

    Code(ClassFile file, int access, String name, MethodType type) {
        this.file = file;
        this.access = access;
        this.name = name;
        this.type = type;
    }

    public Code load(int local) {
        return load(ALOAD, local);
    }

    public Code loadInt(int local) {
        return load(ILOAD, local);
    }

    public Code loadLong(int local) {
        return load(LLOAD, local);
    }

    /** Loads {@code array[index]}. */
    public Code element(int arrayLocal, int index) {
        load(arrayLocal).code.u1(SIPUSH).u2(index).u1(AALOAD);
        return this;
    }

    /** Loads {@code array[i]} for a local {@code i}. */
    public Code elementAt(int arrayLocal, int indexLocal) {
        load(arrayLocal).loadInt(indexLocal).code.u1(AALOAD);
        return this;
    }

    public Code increment(int local) {
        code.u1(IINC).u1(local).u1(1);
        return this;
    }

    public Code incrementLong(int local) {
        loadLong(local).code.u1(LCONST_1).u1(LADD).u1(LSTORE).u1(local);
        return this;
    }

    public Code cast(Class<?> to) {
        return refer(CHECKCAST, file.type(internalName(to)));
    }

    /** Drops what a call has returned. */
    public Code drop(Class<?> result) {
        if (result != void.class) {
            code.u1(slots(result) == 2 ? POP2 : POP);
        }
        return this;
    }

    public Code create(Class<?> instanceOf) {
        refer(NEW, file.type(internalName(instanceOf))).code.u1(DUP);
        return callSpecial(instanceOf, "<init>", MethodType.methodType(void.class));
    }

    public Code getField(Class<?> owner, String field, Class<?> fieldType) {
        return refer(GETFIELD, file.fieldReference(internalName(owner), field, fieldType));
    }

    public Code putField(Class<?> owner, String field, Class<?> fieldType) {
        return refer(PUTFIELD, file.fieldReference(internalName(owner), field, fieldType));
    }

    public Code getOwnStatic(String field, Class<?> fieldType) {
        return refer(GETSTATIC, file.fieldReference(file.name, field, fieldType));
    }

    public Code putOwnStatic(String field, Class<?> fieldType) {
        return refer(PUTSTATIC, file.fieldReference(file.name, field, fieldType));
    }

    /** {@code owner} has the method, or inherits it. */
    public Code call(Class<?> owner, Method method) {
        MethodType called = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        int opcode = Modifier.isStatic(method.getModifiers()) ? INVOKESTATIC : INVOKEVIRTUAL;
        return refer(opcode, file.methodReference(internalName(owner), method.getName(), called));
    }

    public Code callVirtual(Class<?> owner, String method, MethodType called) {
        return refer(INVOKEVIRTUAL, file.methodReference(internalName(owner), method, called));
    }

    public Code callOwnStatic(String method, MethodType called) {
        return refer(INVOKESTATIC, file.methodReference(file.name, method, called));
    }

    Code callSpecial(Class<?> owner, String method, MethodType called) {
        return refer(INVOKESPECIAL, file.methodReference(internalName(owner), method, called));
    }

    /** It must come in the first 63 bytes of the method, with nothing on the stack. */
    public Code beginLoop() {
        loopHead = code.u1(NOP).size();
        return this;
    }

    /** Takes a boolean from the stack. */
    public Code repeatIfFalse() {
        return refer(IFEQ, loopHead - code.size());
    }

    /** Takes two ints from the stack. */
    public Code repeatIfLess() {
        return refer(IF_ICMPLT, loopHead - code.size());
    }

    /** Returns from a method whose result is void, a long or a reference. */
    public void end() {
        Class<?> result = type.returnType();
        code.u1(result == void.class ? RETURN : result == long.class ? LRETURN : ARETURN);
        int locals = Modifier.isStatic(access) ? 0 : 1;
        for (Class<?> parameter : type.parameterList()) {
            locals += slots(parameter);
        }
        Bytes attribute = new Bytes().u2(loads + SPARE_STACK).u2(locals).u4(code.size()).add(code).u2(0);
        if (loopHead < 0) {
            attribute.u2(0);
        } else {
            // One same_frame, whose tag is its offset (JVMS 4.7.4).
            attribute.u2(1).u2(file.text("StackMapTable")).u4(3).u2(1).u1(loopHead);
        }
        file.addMethod(access, name, type, attribute);
    }

    private Code load(int opcode, int local) {
        loads++;
        code.u1(opcode).u1(local);
        return this;
    }

    private Code refer(int opcode, int operand) {
        code.u1(opcode).u2(operand);
        return this;
    }

    private static int slots(Class<?> value) {
        return value == long.class || value == double.class ? 2 : 1;
    }
}
