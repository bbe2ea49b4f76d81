package runtime;

import static bytecode.Opcode.*;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import bytecode.Code;
import bytecode.Opcode;
import checks.Check;
import java.util.List;
import java.util.Random;
import stressctl.Stresser;

/** Random straight-line code verifies exactly when a model of the operand stack says that it is well typed. */
public final class VerifierModel {
    /** Types are letters, as in descriptors, with the top of the stack last. */
    private record Operation(Opcode opcode, String takes, String gives) {}

    private static final List<Operation> OPERATIONS = List.of(
            new Operation(ICONST_1, "", "I"), new Operation(LCONST_1, "", "J"), new Operation(FCONST_1, "", "F"),
            new Operation(DCONST_1, "", "D"), new Operation(ACONST_NULL, "", "A"), new Operation(IADD, "II", "I"),
            new Operation(LMUL, "JJ", "J"), new Operation(FSUB, "FF", "F"), new Operation(DDIV, "DD", "D"),
            new Operation(LSHL, "JI", "J"), new Operation(I2L, "I", "J"), new Operation(L2F, "J", "F"),
            new Operation(F2D, "F", "D"), new Operation(D2I, "D", "I"), new Operation(LCMP, "JJ", "I"),
            new Operation(FCMPG, "FF", "I"), new Operation(ARRAYLENGTH, "A", "I"), new Operation(DALOAD, "AI", "D"),
            new Operation(LASTORE, "AIJ", ""), new Operation(MONITOREXIT, "A", ""));

    private VerifierModel() {}

    private static Operation pick(Random random, String stack, boolean fitting) {
        List<Operation> choices =
                OPERATIONS.stream().filter(operation -> stack.endsWith(operation.takes) == fitting).toList();
        return choices.get(random.nextInt(choices.size()));
    }

    private static void write(Code code, Random random, int length, int faultAt) {
        // What lies below keeps a fault from emptying the stack, which the class writer could not size.
        String stack = "FFFFF";
        stack.chars().forEach(slot -> code.op(FCONST_0));
        for (int i = 0; i < length; i++) {
            Operation operation = pick(random, stack, i != faultAt);
            code.op(operation.opcode);
            if (i == faultAt) {
                return;
            }
            stack = stack.substring(0, stack.length() - operation.takes.length()) + operation.gives;
        }
    }

    private static void link(Random random, int length, int faultAt) throws ClassNotFoundException {
        ByteLoader loader = new ByteLoader();
        loader.define(new ClassBuilder("Generated")
                .staticMethod("run", "()V", code -> write(code, random, length, faultAt))
                .bytes());
        Class.forName("Generated", true, loader);
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(random -> {
            int length = 1 + random.nextInt(30);
            link(random, length, -1);
            Check.fails(VerifyError.class, "an operand of the wrong type",
                    () -> link(random, length, random.nextInt(length)));
        });
    }
}
