package mlvm;

import checks.Check;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VolatileCallSite;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Short ways to the handles that the tests need. */
final class Handles {
    private Handles() {}

    /** The one method of that name that a class of this package declares. */
    static MethodHandle of(Class<?> owner, String name) {
        Method[] found = Arrays.stream(owner.getDeclaredMethods())
                .filter(method -> method.getName().equals(name)).toArray(Method[]::new);
        Check.equal(1, found.length, "methods named " + name);
        try {
            return MethodHandles.lookup().unreflect(found[0]);
        } catch (IllegalAccessException cause) {
            throw new AssertionError(cause);
        }
    }

    static MethodHandle returning(int value) {
        return MethodHandles.constant(int.class, value);
    }

    static CallSite callSite(String kind, MethodHandle target) {
        return switch (kind) {
            case "mutable" -> new MutableCallSite(target);
            case "volatile" -> new VolatileCallSite(target);
            default -> throw new IllegalArgumentException("a call site is mutable or volatile, not " + kind);
        };
    }

    /** Changes the target, and makes every thread see that by its next synchronization. */
    static void publish(CallSite site, MethodHandle target) {
        site.setTarget(target);
        if (site instanceof MutableCallSite mutable) {
            MutableCallSite.syncAll(new MutableCallSite[] {mutable});
        }
    }
}
