package mlvm;

import static java.lang.constant.ConstantDescs.BSM_INVOKE;
import static java.lang.constant.ConstantDescs.CD_CallSite;
import static java.lang.constant.ConstantDescs.CD_MethodHandle;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.invoke.MethodType.methodType;

import checks.Check;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.List;
import java.util.Random;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import stressctl.Stresser;

/** The class-file API writes random expressions as call sites and dynamic constants, which give what Java gives. */
public final class GeneratedCallSites {
    private static final ClassDesc SELF = GeneratedCallSites.class.describeConstable().orElseThrow();
    private static final MethodTypeDesc BINARY = MethodTypeDesc.of(CD_long, CD_long, CD_long);
    private static final DirectMethodHandleDesc LINK =
            ConstantDescs.ofCallsiteBootstrap(SELF, "link", CD_CallSite, CD_MethodHandle);
    private static final List<Operation> OPERATIONS = List.of(new Operation("sum", Long::sum),
            new Operation("max", Long::max), new Operation("min", Long::min), new Operation("expand", Long::expand));

    /** A method of {@code Long}. */
    private record Operation(String name, LongBinaryOperator inJava) {
        DirectMethodHandleDesc handle() {
            return MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, ConstantDescs.CD_Long, name, BINARY);
        }
    }

    private record Constant(ConstantDesc description, long value) {}

    private GeneratedCallSites() {}

    static CallSite link(MethodHandles.Lookup caller, String name, MethodType type, MethodHandle target) {
        return name.equals("mutable") ? new MutableCallSite(target) : new ConstantCallSite(target);
    }

    private static Constant constant(Random random, int depth) {
        if (depth == 0) {
            long value = random.nextLong();
            return new Constant(value, value);
        }
        Operation operation = OPERATIONS.get(random.nextInt(OPERATIONS.size()));
        Constant left = constant(random, random.nextInt(depth));
        Constant right = constant(random, random.nextInt(depth));
        return new Constant(
                DynamicConstantDesc.ofNamed(
                        BSM_INVOKE, "computed", CD_long, operation.handle(), left.description, right.description),
                operation.inJava.applyAsLong(left.value, right.value));
    }

    /** Writes an expression of the method's parameter, and returns the same in Java. */
    private static LongUnaryOperator expression(CodeBuilder code, Random random, int depth) {
        if (depth > 0) {
            LongUnaryOperator left = expression(code, random, depth - 1);
            LongUnaryOperator right = expression(code, random, random.nextInt(depth));
            Operation operation = OPERATIONS.get(random.nextInt(OPERATIONS.size()));
            String kind = random.nextBoolean() ? "mutable" : "constant";
            code.invokedynamic(DynamicCallSiteDesc.of(LINK, kind, BINARY, operation.handle()));
            return x -> operation.inJava.applyAsLong(left.applyAsLong(x), right.applyAsLong(x));
        }
        if (random.nextBoolean()) {
            code.lload(0);
            return x -> x;
        }
        Constant constant = constant(random, random.nextInt(3));
        code.ldc(constant.description);
        return x -> constant.value;
    }

    private static void generateAndCall(Random random) throws Throwable {
        LongUnaryOperator[] expected = new LongUnaryOperator[1];
        byte[] bytes = ClassFile.of().build(ClassDesc.of("mlvm.Generated"), type -> type.withMethodBody(
                "evaluate", MethodTypeDesc.of(CD_long, CD_long), ClassFile.ACC_STATIC, code -> {
                    expected[0] = expression(code, random, 4);
                    code.lreturn();
                }));
        MethodHandles.Lookup hidden = MethodHandles.lookup().defineHiddenClass(bytes, true);
        MethodHandle evaluate = hidden.findStatic(hidden.lookupClass(), "evaluate", methodType(long.class, long.class));
        // Some classes get hot, and the others are soon unloaded.
        for (int calls = random.nextInt(8) == 0 ? 20_000 : 20; calls > 0; calls--) {
            long argument = random.nextLong();
            Check.equal(expected[0].applyAsLong(argument), (long) evaluate.invokeExact(argument), argument);
        }
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1500);
        stresser.spawn("generator", Stresser.threads(2), GeneratedCallSites::generateAndCall);
        stresser.finish();
    }
}
