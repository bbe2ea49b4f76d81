package agents;

import bytecode.Indy;
import checks.Check;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Method;
import java.util.function.IntSupplier;
import stressctl.Stresser;

/** A call made after a redefinition has returned never runs an older version, by whatever route and however hot it is. */
public final class MonotonicVersions {
    interface Versioned {
        default int inherited() {
            return Agent.STAMP;
        }
    }

    static class Target implements Versioned {
        static int fixed() {
            return Agent.STAMP;
        }

        int overridable() {
            return Agent.STAMP;
        }
    }

    private static final MethodType INT = MethodType.methodType(int.class);
    private static final Target TARGET = new Target() {};
    private static final MethodHandle FIXED;
    private static final MethodHandle BOUND;
    private static MethodHandle variable;
    private static volatile int announced;

    static {
        try {
            FIXED = MethodHandles.lookup().findStatic(Target.class, "fixed", INT);
            BOUND = MethodHandles.lookup().findVirtual(Versioned.class, "inherited", INT).bindTo(TARGET);
            variable = MethodHandles.lookup().findVirtual(Target.class, "overridable", INT).bindTo(TARGET);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    private MonotonicVersions() {}

    static CallSite link(Lookup caller, String name, MethodType type) {
        return new MutableCallSite(FIXED);
    }

    private static int check(int stamp, int oldest) {
        int version = stamp - Agent.STAMP;
        Check.that(version >= oldest, "no call runs a version that was replaced before it began");
        Check.that(version <= announced + 1, "no call runs a version that is not yet defined");
        return version;
    }

    public static void main(String[] args) throws Throwable {
        IntSupplier site = new Indy(MethodHandles.lookup(), "link").implementing(IntSupplier.class, "version");
        IntSupplier reference = TARGET::overridable;
        Method reflected = Target.class.getDeclaredMethod("fixed");
        Agent.get();
        Stresser stresser = new Stresser(1500);
        stresser.spawn("caller", 2, random -> {
            // Only what was announced before a call binds it. The two classes change together, so an earlier call does too.
            int oldest = announced;
            oldest = check((int) reflected.invoke(null), oldest);
            for (int i = 0; i < 5_000; i++) {
                oldest = Math.max(oldest, announced);
                oldest = check(Target.fixed(), oldest);
                oldest = check(TARGET.inherited(), oldest);
                oldest = check(reference.getAsInt(), oldest);
                oldest = check((int) FIXED.invokeExact(), oldest);
                oldest = check((int) BOUND.invokeExact(), oldest);
                oldest = check((int) variable.invokeExact(), oldest);
                oldest = check(site.getAsInt(), oldest);
            }
        });
        stresser.repeat(random -> {
            // Long rests let the callers be compiled against the version; short ones catch them being compiled.
            Thread.sleep(random.nextInt(4) == 0 ? 60 : 2);
            Agent.redefine(announced + 1, Target.class, Versioned.class);
            announced++;
        });
    }
}
