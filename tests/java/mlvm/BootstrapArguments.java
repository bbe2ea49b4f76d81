package mlvm;

import static java.lang.invoke.MethodType.methodType;

import bytecode.Indy;
import checks.Check;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc.Kind;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import stressctl.Stresser;

/** A bootstrap gets its caller, name, type and up to 250 constants of every kind, in order and unchanged. */
public final class BootstrapArguments {
    private record Constant(Object written, Object expected) {
        Constant(Object value) {
            this(value, value);
        }
    }

    private BootstrapArguments() {}

    static CallSite link(Lookup caller, String name, MethodType type, Object... constants) throws Throwable {
        Check.that(
                caller.hasFullPrivilegeAccess() && caller.lookupClass().isHidden(), "the lookup is the caller's own");
        List<Object> received = new ArrayList<>(List.of(name, type));
        for (Object constant : constants) {
            received.add(constant instanceof MethodHandle handle ? handle.invoke() : constant);
        }
        return new ConstantCallSite(MethodHandles.constant(List.class, received));
    }

    private static Constant anyConstant(Random random) {
        return switch (random.nextInt(8)) {
            case 0 -> new Constant(random.nextInt());
            case 1 -> new Constant(random.nextLong());
            case 2 -> new Constant(random.nextFloat());
            case 3 -> new Constant(random.nextGaussian());
            case 4 -> new Constant("\0" + (char) random.nextInt(0x10000) + random.nextInt());
            case 5 -> new Constant(ClassDesc.ofDescriptor("[[Ljava/lang/String;"), String[][].class);
            case 6 -> new Constant(
                    MethodTypeDesc.ofDescriptor("(J[B)V"), methodType(void.class, long.class, byte[].class));
            default -> new Constant(
                    MethodHandleDesc.of(Kind.STATIC_GETTER, ClassDesc.of("java.lang.Math"), "E", "D"), Math.E);
        };
    }

    public static void main(String[] args) throws Throwable {
        Indy indy = new Indy(MethodHandles.lookup(), "link");
        new Stresser(700).repeat(random -> {
            String name = "op:" + (char) ('\u03b1' + random.nextInt(24));
            MethodType type = methodType(List.class);
            Object[] written = new Object[random.nextInt(random.nextBoolean() ? 8 : 251)];
            List<Object> expected = new ArrayList<>(List.of(name, type));
            for (int i = 0; i < written.length; i++) {
                Constant constant = anyConstant(random);
                written[i] = constant.written;
                expected.add(constant.expected);
            }
            Check.alike(expected, indy.site(name, type, written).invoke(), "what the bootstrap received");
        });
    }
}
