package mlvm;

import static java.lang.invoke.MethodType.methodType;

import bytecode.Indy;
import checks.Check;
import java.io.IOException;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DirectMethodHandleDesc.Kind;
import java.lang.constant.MethodHandleDesc;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.WrongMethodTypeException;
import stressctl.Stresser;

/** Each way for a bootstrap to fail gives the error that JVMS 6.5 names, and a linkage error sticks to its site. */
public final class BootstrapErrors {
    private static final MethodType TYPE = methodType(int.class);
    private static final Indy INDY = new Indy(MethodHandles.lookup(), "link");

    private static int attempts;

    private BootstrapErrors() {}

    static Object link(Lookup caller, String name, MethodType type) throws IOException {
        attempts++;
        return switch (name) {
            case "unchecked" -> throw new IllegalStateException();
            case "checked" -> throw new IOException();
            case "linkage" -> throw new NoSuchFieldError();
            case "null" -> null;
            case "text" -> "not a call site";
            case "mistyped" -> new ConstantCallSite(MethodHandles.constant(long.class, 1L));
            default -> new ConstantCallSite(Handles.returning(1));
        };
    }

    private static Throwable failsForGood(Class<? extends LinkageError> error, String subject, MethodHandle site) {
        Check.Action call = () -> Check.equal(1, (int) site.invokeExact(), subject);
        Throwable first = Check.fails(error, subject, call);
        int before = attempts;
        for (int i = 0; i < 20; i++) {
            Check.fails(error, subject + ", again", call);
        }
        Check.equal(before, attempts, subject + ": bootstrap calls after the failure");
        return first;
    }

    private static void wraps(String name, Class<? extends Exception> cause) throws ReflectiveOperationException {
        Throwable error = failsForGood(BootstrapMethodError.class, name, INDY.site(name, TYPE));
        Check.same(cause, error.getCause().getClass(), name + ": the cause");
    }

    private static MethodHandle bootstrappedBy(String owner, String name) throws ReflectiveOperationException {
        DirectMethodHandleDesc bootstrap =
                MethodHandleDesc.of(Kind.STATIC, ClassDesc.of(owner), name, INDY.bootstrap().lookupDescriptor());
        return INDY.method(TYPE, code -> code.invokeDynamic("fine", "()I", bootstrap));
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(500).repeat(random -> {
            wraps("unchecked", IllegalStateException.class);
            wraps("checked", IOException.class);
            wraps("text", ClassCastException.class);
            wraps("mistyped", WrongMethodTypeException.class);
            failsForGood(BootstrapMethodError.class, "null", INDY.site("null", TYPE));
            failsForGood(NoSuchFieldError.class, "an error is not wrapped", INDY.site("linkage", TYPE));
            failsForGood(BootstrapMethodError.class, "a surplus argument", INDY.site("fine", TYPE, 1));
            failsForGood(NoClassDefFoundError.class, "an absent argument",
                    INDY.site("fine", TYPE, ClassDesc.ofDescriptor("LAbsent;")));
            failsForGood(
                    NoSuchMethodError.class, "an absent bootstrap", bootstrappedBy("mlvm.BootstrapErrors", "absent"));
            failsForGood(NoClassDefFoundError.class, "an absent owner", bootstrappedBy("mlvm.Absent", "link"));
            Check.equal(1, (int) INDY.site("fine", TYPE).invokeExact(), "a sound site");
        });
    }
}
