package compiler;

import static bytecode.Opcode.LADD;
import static bytecode.Opcode.LCONST_1;
import static bytecode.Opcode.LDIV;
import static bytecode.Opcode.LLOAD;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import checks.Await;
import checks.Check;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import jdk.test.whitebox.code.BlobType;
import stressctl.Stresser;

/** The code of unloaded classes is freed: far more is compiled than the cache could hold at once. */
public final class CodeUnloading {
    private static final int STEPS = 300;
    private static final int CLASSES_PER_BATCH = 40;

    private CodeUnloading() {}

    /** Divisions by a variable make much code out of little bytecode. */
    private static byte[] bulkyClass() {
        return new ClassBuilder("Bulky").staticMethod("run", "(JJ)J", code -> {
            code.load(LLOAD, 0);
            for (int i = 0; i < STEPS; i++) {
                code.load(LLOAD, 2);
                code.op(LDIV);
                code.op(LCONST_1);
                code.op(LADD);
            }
        }).bytes();
    }

    private static int compileAndDrop(byte[] bytes, List<Reference<?>> dropped) throws ReflectiveOperationException {
        Method run = Jit.method(new ByteLoader().define(bytes), "run");
        run.invoke(null, 0L, 1L);
        int size = Jit.compile(run, Jit.PLAIN).size;
        Check.alike(5L + STEPS, run.invoke(null, 5L, 1L), "the result");
        dropped.add(new WeakReference<>(run.getDeclaringClass()));
        return size;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        byte[] bytes = bulkyClass();
        long goal = Stresser.iterations(2) * BlobType.All.getSize();
        for (long compiled = 0; compiled < goal; ) {
            List<Reference<?>> dropped = new ArrayList<>();
            for (int i = 0; i < CLASSES_PER_BATCH; i++) {
                compiled += compileAndDrop(bytes, dropped);
            }
            Await.cleared("classes with compiled code are unloaded", dropped);
            Jit.freeUnusedCode();
        }
    }
}
