package mlvm;

import static java.lang.invoke.MethodType.methodType;

import checks.Check;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.List;
import stressctl.Stresser;

/**
 * Recursion through a call site runs deep, overflows the stack as an error that can be caught, and works afterwards.
 */
public final class RecursionThroughHandles {
    private static final MutableCallSite SITE = new MutableCallSite(methodType(long.class, int.class));
    private static final MethodHandle RECURSE = SITE.dynamicInvoker();

    private RecursionThroughHandles() {}

    static long triangle(int n) throws Throwable {
        return n == 0 ? 0 : n + (long) RECURSE.invokeExact(n - 1);
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle plain = Handles.of(RecursionThroughHandles.class, "triangle");
        List<MethodHandle> targets = List.of(plain,
                plain.asType(plain.type().generic()).asType(plain.type()),
                plain.asSpreader(int[].class, 1).asCollector(int[].class, 1),
                MethodHandles.catchException(plain, IOException.class,
                        MethodHandles.empty(methodType(long.class, IOException.class))));
        new Stresser(800).repeat(random -> {
            for (MethodHandle target : targets) {
                SITE.setTarget(target);
                // Enough calls come first that no class is generated or initialized at the end of the stack.
                int depth = 200 + random.nextInt(100);
                Check.equal(depth * (depth + 1) / 2, triangle(depth), "the sum before an overflow");
                Check.fails(StackOverflowError.class, "endless recursion", () -> triangle(-1));
                Check.equal(depth * (depth + 1) / 2, triangle(depth), "the sum after an overflow");
            }
        });
    }
}
