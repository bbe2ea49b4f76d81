package runtime;

import static bytecode.Opcode.ACONST_NULL;
import static bytecode.Opcode.ALOAD;
import static bytecode.Opcode.ARRAYLENGTH;
import static bytecode.Opcode.MONITORENTER;
import static bytecode.Opcode.MONITOREXIT;
import static bytecode.Opcode.POP;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import checks.Check;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** A method that keeps a lock, or releases its caller's, throws. One that is only untidy runs. */
public final class StructuredLocking {
    private static final int CALLS = 1_000;
    private static final Object FIRST = new Object();
    private static final Object SECOND = new Object();

    private StructuredLocking() {}

    public static void main(String[] arguments) throws Throwable {
        for (String script : new String[] {"Aa", "ABba", "ABab", "AAaa", "AaBb"}) {
            MethodHandle method = assemble(script);
            for (int call = 0; call < CALLS; call++) {
                method.invoke(FIRST, SECOND);
            }
            checkFree(script);
        }
        for (String script : new String[] {"A", "AAa", "ABa", "a", "Ab", "Aaa", "A!", "AB!"}) {
            MethodHandle method = assemble(script);
            for (int call = 0; call < CALLS; call++) {
                Check.fails(IllegalMonitorStateException.class, script, () -> method.invoke(FIRST, SECOND));
                checkFree(script);
            }
            synchronized (FIRST) {
                Check.fails(IllegalMonitorStateException.class, script, () -> method.invoke(FIRST, SECOND));
                Check.that(Thread.holdsLock(FIRST), "the caller keeps its lock through " + script);
            }
            checkFree(script);
        }
    }

    private static void checkFree(String script) {
        Check.that(!Thread.holdsLock(FIRST) && !Thread.holdsLock(SECOND), "no lock is held after " + script);
    }

    /** A and B lock the two arguments, a and b unlock them, and ! throws. */
    private static MethodHandle assemble(String script) throws ReflectiveOperationException {
        MethodType type = MethodType.methodType(void.class, Object.class, Object.class);
        ClassBuilder builder = new ClassBuilder("Locker").staticMethod("run", type.descriptorString(), code -> {
            for (char step : script.toCharArray()) {
                if (step == '!') {
                    code.op(ACONST_NULL);
                    code.op(ARRAYLENGTH);
                    code.op(POP);
                } else {
                    code.load(ALOAD, Character.toLowerCase(step) - 'a');
                    code.op(Character.isUpperCase(step) ? MONITORENTER : MONITOREXIT);
                }
            }
        });
        return MethodHandles.publicLookup().findStatic(new ByteLoader().define(builder.bytes()), "run", type);
    }
}
