import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Valid bytecode that javac never emits. Each kernel is a generated {@code long applyAsLong(int)}. */
public class RareBytecodes implements Opcodes {
    static final int ARGUMENT = 1;
    static final int SUM = 2;

    static void run(String name, Consumer<MethodVisitor> body) throws ReflectiveOperationException {
        // Version 49 allows subroutines and needs no stack map frames.
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_5, ACC_PUBLIC, "RareBytecodes$" + name, null, "java/lang/Object",
                new String[] {"java/util/function/IntToLongFunction"});
        for (String type : new String[] {"Z", "B", "C", "S"}) {
            writer.visitField(ACC_STATIC, "narrow", type, null, null);
            MethodVisitor narrow = writer.visitMethod(ACC_STATIC, "narrow", "(I)" + type, null, null);
            narrow.visitVarInsn(ILOAD, 0);
            narrow.visitInsn(IRETURN);
            narrow.visitMaxs(0, 0);
        }
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC, "applyAsLong", "(I)J", null, null);
        code.visitInsn(LCONST_1);
        code.visitVarInsn(LSTORE, SUM);
        body.accept(code);
        code.visitVarInsn(LLOAD, SUM);
        code.visitInsn(LRETURN);
        code.visitMaxs(0, 0);
        Class<?> generated = MethodHandles.lookup().defineClass(writer.toByteArray());
        IntToLongFunction kernel = (IntToLongFunction) generated.getConstructor().newInstance();
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum = sum * 31 + kernel.applyAsLong(i * 37);
        }
        System.out.println(name + " " + sum);
    }

    static void emit(MethodVisitor code, int... opcodes) {
        for (int opcode : opcodes) {
            code.visitInsn(opcode);
        }
    }

    /** Pushes one distinct value for each letter: I, J, F, D, or A for a string. */
    static void push(MethodVisitor code, String kinds) {
        for (int i = 0; i < kinds.length(); i++) {
            code.visitVarInsn(ILOAD, ARGUMENT);
            code.visitIntInsn(SIPUSH, 1000 * i - 7);
            code.visitInsn(IADD);
            switch (kinds.charAt(i)) {
                case 'J' -> code.visitInsn(I2L);
                case 'F' -> code.visitInsn(I2F);
                case 'D' -> code.visitInsn(I2D);
                case 'A' -> code.visitMethodInsn(INVOKESTATIC, "java/lang/String", "valueOf", "(I)Ljava/lang/String;", false);
                default -> code.visitInsn(NOP);
            }
        }
    }

    /** Pops values of the given kinds, the last one first, into the sum. */
    static void fold(MethodVisitor code, String kinds) {
        for (int i = kinds.length() - 1; i >= 0; i--) {
            switch (kinds.charAt(i)) {
                case 'I' -> code.visitInsn(I2L);
                case 'F' -> code.visitInsn(F2L);
                case 'D' -> code.visitInsn(D2L);
                case 'A' -> code.visitMethodInsn(INVOKESTATIC, "java/lang/Long", "parseLong", "(Ljava/lang/String;)J", false);
                default -> code.visitInsn(NOP);
            }
            code.visitVarInsn(LLOAD, SUM);
            code.visitLdcInsn(33L);
            emit(code, LMUL, LADD);
            code.visitVarInsn(LSTORE, SUM);
        }
    }

    static void shuffle(MethodVisitor code, int opcode, String... beforeAndAfter) {
        for (String form : beforeAndAfter) {
            push(code, form.substring(0, form.indexOf('>')));
            code.visitInsn(opcode);
            fold(code, form.substring(form.indexOf('>') + 1));
        }
    }

    static void stackForms(MethodVisitor code) {
        shuffle(code, SWAP, "IA>AI", "FI>IF");
        shuffle(code, POP2, "IAF>I", "ID>I");
        shuffle(code, DUP_X1, "IA>AIA");
        shuffle(code, DUP_X2, "IFA>AIFA", "JA>AJA");
        shuffle(code, DUP2, "AI>AIAI", "D>DD");
        shuffle(code, DUP2_X1, "FAI>AIFAI", "AJ>JAJ");
        shuffle(code, DUP2_X2, "IFAI>AIIFAI", "AID>DAID", "JAF>AFJAF", "DJ>JDJ");
    }

    static void wideLocals(MethodVisitor code) {
        String kinds = "IJFDA";
        push(code, kinds);
        Type[] types = {Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE, Type.getType(String.class)};
        for (int i = types.length - 1; i >= 0; i--) {
            code.visitVarInsn(types[i].getOpcode(ISTORE), 300 + 2 * i);
        }
        code.visitIincInsn(300, -30_000);
        for (int i = 0; i < types.length; i++) {
            code.visitVarInsn(types[i].getOpcode(ILOAD), 300 + 2 * i);
        }
        fold(code, kinds);
    }

    /** Local 4 is a reference at one call of the subroutine and an int at the other, and the subroutine allocates. */
    static void subroutines(MethodVisitor code) {
        Label outer = new Label();
        Label inner = new Label();
        Label end = new Label();
        push(code, "A");
        code.visitVarInsn(ASTORE, 4);
        code.visitJumpInsn(JSR, outer);
        code.visitVarInsn(ALOAD, 4);
        fold(code, "A");
        push(code, "I");
        code.visitVarInsn(ISTORE, 4);
        code.visitJumpInsn(JSR, outer);
        code.visitVarInsn(ILOAD, 4);
        fold(code, "I");
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(outer);
        code.visitVarInsn(ASTORE, 5);
        code.visitJumpInsn(JSR, inner);
        code.visitIincInsn(ARGUMENT, 3);
        code.visitVarInsn(RET, 5);
        code.visitLabel(inner);
        code.visitVarInsn(ASTORE, 260);
        shuffle(code, NOP, "AA>AA");
        code.visitVarInsn(RET, 260);
        code.visitLabel(end);
    }

    /** A loop with two entries, which carries a reference and a long on the operand stack. */
    static void irreducibleLoop(MethodVisitor code) {
        Label first = new Label();
        Label second = new Label();
        push(code, "AJ");
        code.visitVarInsn(ILOAD, ARGUMENT);
        code.visitIntInsn(BIPUSH, 31);
        emit(code, IAND, DUP);
        code.visitVarInsn(ISTORE, 4);
        emit(code, ICONST_1, IAND);
        code.visitJumpInsn(IFEQ, second);
        code.visitLabel(first);
        emit(code, ICONST_3, I2L, LMUL);
        code.visitLabel(second);
        emit(code, LCONST_1, LADD);
        code.visitIincInsn(4, -1);
        code.visitVarInsn(ILOAD, 4);
        code.visitJumpInsn(IFGT, first);
        fold(code, "AJ");
    }

    /** Jumps over more than 32 KiB, for which ASM writes goto_w and jsr_w. */
    static void farJumps(MethodVisitor code) {
        Label subroutine = new Label();
        Label end = new Label();
        code.visitJumpInsn(JSR, subroutine);
        code.visitJumpInsn(GOTO, end);
        emit(code, new int[33_000]);
        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, 4);
        shuffle(code, INEG, "I>I");
        code.visitVarInsn(RET, 4);
        code.visitLabel(end);
    }

    /** The VM narrows an int that is returned or stored as a smaller type (JVMS 6.5: ireturn, putstatic, bastore). */
    static void narrowing(MethodVisitor code) {
        for (String type : new String[] {"Z", "B", "C", "S"}) {
            push(code, "II");
            code.visitFieldInsn(PUTSTATIC, "RareBytecodes$Narrowing", "narrow", type);
            code.visitMethodInsn(INVOKESTATIC, "RareBytecodes$Narrowing", "narrow", "(I)" + type, false);
            code.visitFieldInsn(GETSTATIC, "RareBytecodes$Narrowing", "narrow", type);
            fold(code, "II");
        }
        for (int element : new int[] {T_BOOLEAN, T_BYTE}) {
            code.visitInsn(ICONST_1);
            code.visitIntInsn(NEWARRAY, element);
            emit(code, ICONST_0, DUP2);
            push(code, "I");
            emit(code, BASTORE, BALOAD);
            fold(code, "I");
        }
    }

    /** A handler that normal flow also falls into, with operands that the throw must discard. */
    static void sharedHandler(MethodVisitor code) {
        Label start = new Label();
        Label handler = new Label();
        code.visitTryCatchBlock(start, handler, handler, null);
        code.visitLabel(start);
        push(code, "DII");
        emit(code, ICONST_3, IAND, IDIV);
        fold(code, "DI");
        code.visitInsn(ACONST_NULL);
        code.visitLabel(handler);
        code.visitTypeInsn(INSTANCEOF, "java/lang/ArithmeticException");
        fold(code, "I");
    }

    /** The result of the comparison instructions used as a number, and locks released in the order they were taken. */
    static void comparisonsAndLocks(MethodVisitor code) {
        shuffle(code, LCMP, "JJ>I");
        for (int opcode : new int[] {FCMPL, FCMPG, DCMPL, DCMPG}) {
            boolean single = opcode <= FCMPG;
            push(code, single ? "F" : "D");
            code.visitLdcInsn(single ? (Object) Float.NaN : (Object) Double.NaN);
            code.visitInsn(opcode);
            fold(code, "I");
        }
        push(code, "AA");
        emit(code, DUP2, MONITORENTER, MONITORENTER, MONITOREXIT, MONITOREXIT);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        run("StackForms", RareBytecodes::stackForms);
        run("WideLocals", RareBytecodes::wideLocals);
        run("IrreducibleLoop", RareBytecodes::irreducibleLoop);
        run("Narrowing", RareBytecodes::narrowing);
        run("SharedHandler", RareBytecodes::sharedHandler);
        run("ComparisonsAndLocks", RareBytecodes::comparisonsAndLocks);
        run("Subroutines", RareBytecodes::subroutines);
        run("FarJumps", RareBytecodes::farJumps);
    }
}
