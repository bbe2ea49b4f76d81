package mlvm;

import static bytecode.Opcode.LCONST_1;
import static java.lang.invoke.MethodType.methodType;

import bytecode.Indy;
import checks.Check;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import stressctl.Stresser;

/** Thousands of invokedynamic instructions that share a few constant pool entries each link once, and on their own. */
public final class ManyCallSites {
    private static final int SITES_PER_CLASS = 2000;
    private static final MethodHandle MIX = Handles.of(ManyCallSites.class, "mix");
    private static final List<MutableCallSite> LINKED = new ArrayList<>();

    private ManyCallSites() {}

    static long mix(int operand, long hash) {
        return hash * 31 + operand;
    }

    static CallSite link(Lookup caller, String name, MethodType type) {
        MutableCallSite site = new MutableCallSite(MethodHandles.insertArguments(MIX, 0, LINKED.size()));
        LINKED.add(site);
        return site;
    }

    private static long fold(int[] operands) {
        long hash = 1;
        for (int operand : operands) {
            hash = mix(operand, hash);
        }
        return hash;
    }

    private static void exerciseOneClass(Random random) throws Throwable {
        Indy indy = new Indy(MethodHandles.lookup(), "link");
        DirectMethodHandleDesc bootstrap = indy.bootstrap();
        MethodHandle chain = indy.method(methodType(long.class), code -> {
            code.op(LCONST_1);
            for (int i = 0; i < SITES_PER_CLASS; i++) {
                code.invokeDynamic("step" + i % 3, "(J)J", bootstrap);
            }
        });
        LINKED.clear();
        int[] operands = IntStream.range(0, SITES_PER_CLASS).toArray();
        for (int pass = 0; pass < 10; pass++) {
            Check.equal(fold(operands), (long) chain.invokeExact(), "the chain's result");
            Check.equal(SITES_PER_CLASS, LINKED.size(), "calls of the bootstrap");
            int changed = random.nextInt(SITES_PER_CLASS);
            operands[changed] = random.nextInt();
            LINKED.get(changed).setTarget(MethodHandles.insertArguments(MIX, 0, operands[changed]));
        }
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1000);
        stresser.repeat(ManyCallSites::exerciseOneClass);
        System.out.println(stresser.rounds() * SITES_PER_CLASS + " call sites");
    }
}
