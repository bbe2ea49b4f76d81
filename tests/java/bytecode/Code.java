package bytecode;

import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;

/** A method's instructions. They have no branches, so they need no stack map. Owners are internal names. */
public final class Code {
    private final ConstantPool pool;
    private final Bytes instructions = new Bytes();
    private int depth;
    private int maxDepth;

    Code(ConstantPool pool) {
        this.pool = pool;
    }

    public void op(Opcode opcode) {
        add(opcode, 0);
    }

    /** Of the receiver or a parameter. */
    public void load(Opcode opcode, int slot) {
        add(opcode, 0).u1(slot);
    }

    public void type(Opcode opcode, String internalName) {
        add(opcode, 0).u2(pool.type(internalName));
    }

    public void field(Opcode opcode, String owner, String name, String descriptor) {
        add(opcode, Opcode.slots(descriptor)).u2(pool.member(ConstantPool.FIELD, owner, name, descriptor));
    }

    public void invoke(Opcode opcode, String owner, String name, String descriptor) {
        add(opcode, growthByCall(descriptor)).u2(pool.member(ConstantPool.METHOD, owner, name, descriptor));
    }

    public void invokeDynamic(String name, String descriptor, DirectMethodHandleDesc bootstrap, Object... constants) {
        int site = pool.dynamic(ConstantPool.INVOKE_DYNAMIC, name, descriptor, bootstrap, constants);
        add(Opcode.INVOKEDYNAMIC, growthByCall(descriptor)).u2(site).u2(0);
    }

    /** Of any {@link java.lang.constant.ConstantDesc}. */
    public void constant(Object value) {
        boolean isWide = value instanceof Long || value instanceof Double
                || value instanceof DynamicConstantDesc<?> dynamic
                        && Opcode.slots(dynamic.constantType().descriptorString()) == 2;
        add(isWide ? Opcode.LDC2_W : Opcode.LDC_W, 0).u2(pool.loadable(value));
    }

    /** Returns what is on the stack, and gives the body of the {@code Code} attribute (JVMS 4.7.3). */
    Bytes finish(String descriptor, boolean hasReceiver) {
        MethodTypeDesc type = MethodTypeDesc.ofDescriptor(descriptor);
        op(Opcode.returning(type.returnType().descriptorString()));
        int locals = parameterSlots(type) + (hasReceiver ? 1 : 0);
        return new Bytes().u2(maxDepth).u2(locals).addSized(instructions).u2(0).u2(0);
    }

    private Bytes add(Opcode opcode, int moreSlots) {
        depth += opcode.growth + moreSlots;
        maxDepth = Math.max(maxDepth, depth);
        return instructions.u1(opcode.number);
    }

    private static int growthByCall(String descriptor) {
        MethodTypeDesc type = MethodTypeDesc.ofDescriptor(descriptor);
        return Opcode.slots(type.returnType().descriptorString()) - parameterSlots(type);
    }

    private static int parameterSlots(MethodTypeDesc type) {
        int slots = 0;
        for (ClassDesc parameter : type.parameterList()) {
            slots += Opcode.slots(parameter.descriptorString());
        }
        return slots;
    }
}
