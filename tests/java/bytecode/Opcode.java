package bytecode;

/** The instructions that the tests write, with their numbers (JVMS 6.5) and the slots that they add to the stack. */
public enum Opcode {
    NOP(0x00, 0), ACONST_NULL(0x01, 1), ICONST_1(0x04, 1), ICONST_2(0x05, 1), LCONST_1(0x0a, 2),
    FCONST_0(0x0b, 1), FCONST_1(0x0c, 1), DCONST_1(0x0f, 2), LDC_W(0x13, 1), LDC2_W(0x14, 2),
    ILOAD(0x15, 1), LLOAD(0x16, 2), FLOAD(0x17, 1), DLOAD(0x18, 2), ALOAD(0x19, 1),
    DALOAD(0x31, 0), LASTORE(0x50, -4), POP(0x57, -1), DUP(0x59, 1),
    IADD(0x60, -1), LADD(0x61, -2), FSUB(0x66, -1), LMUL(0x69, -2), LDIV(0x6d, -2), DDIV(0x6f, -2), LSHL(0x79, -1),
    I2L(0x85, 1), L2F(0x89, -1), F2D(0x8d, 1), D2I(0x8e, -1), LCMP(0x94, -3), FCMPG(0x96, -1),
    IRETURN(0xac, -1), LRETURN(0xad, -2), FRETURN(0xae, -1), DRETURN(0xaf, -2), ARETURN(0xb0, -1), RETURN(0xb1, 0),
    // For these, the descriptor's slots come on top of the receiver's.
    GETSTATIC(0xb2, 0), GETFIELD(0xb4, -1),
    INVOKEVIRTUAL(0xb6, -1), INVOKESPECIAL(0xb7, -1), INVOKESTATIC(0xb8, 0), INVOKEDYNAMIC(0xba, 0),
    NEW(0xbb, 1), ARRAYLENGTH(0xbe, 0), MONITORENTER(0xc2, -1), MONITOREXIT(0xc3, -1);

    final int number;
    final int growth;

    Opcode(int number, int growth) {
        this.number = number;
        this.growth = growth;
    }

    public static Opcode loading(String descriptor) {
        return switch (descriptor.charAt(0)) {
            case 'J' -> LLOAD;
            case 'F' -> FLOAD;
            case 'D' -> DLOAD;
            case 'L', '[' -> ALOAD;
            default -> ILOAD;
        };
    }

    static Opcode returning(String descriptor) {
        return switch (descriptor.charAt(0)) {
            case 'V' -> RETURN;
            case 'J' -> LRETURN;
            case 'F' -> FRETURN;
            case 'D' -> DRETURN;
            case 'L', '[' -> ARETURN;
            default -> IRETURN;
        };
    }

    static int slots(String descriptor) {
        return descriptor.equals("V") ? 0 : loading(descriptor).growth;
    }
}
