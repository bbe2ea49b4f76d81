import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.WrongMethodTypeException;
import java.util.List;
import java.util.concurrent.Callable;

/** Method handles of every reference kind, combinators, and call sites relinked under hot callers. */
public class Handles {
    static class Base {
        long scale(int value) { return value; }
    }

    static class Scaled extends Base {
        static double shared;
        short factor;

        Scaled(short factor) { this.factor = factor; }

        @Override
        long scale(int value) { return (long) value * factor; }

        static MethodHandles.Lookup lookup() { return MethodHandles.lookup(); }
    }

    static final MethodHandles.Lookup LOOKUP = Scaled.lookup();
    static final MethodHandle CREATE = find(() -> LOOKUP.findConstructor(Scaled.class, methodType(void.class, short.class)));
    static final MethodHandle VIRTUAL = find(() -> LOOKUP.findVirtual(Base.class, "scale", methodType(long.class, int.class)));
    static final MethodHandle SPECIAL = find(() -> LOOKUP.findSpecial(Base.class, "scale", methodType(long.class, int.class), Scaled.class));
    static final MethodHandle LENGTH = find(() -> LOOKUP.findVirtual(CharSequence.class, "length", methodType(int.class)));
    static final MethodHandle GET = find(() -> LOOKUP.findGetter(Scaled.class, "factor", short.class));
    static final MethodHandle SET = find(() -> LOOKUP.findStaticSetter(Scaled.class, "shared", double.class));
    static final MethodHandle DIVIDE = find(() -> LOOKUP.findStatic(Math.class, "floorDiv", methodType(int.class, int.class, int.class)));
    static final MutableCallSite SITE = new MutableCallSite(DIVIDE);
    static final MethodHandle RELINKED = SITE.dynamicInvoker();
    static final SwitchPoint POINT = new SwitchPoint();
    static final MethodHandle GUARDED = POINT.guardWithTest(MethodHandles.constant(int.class, 1), MethodHandles.constant(int.class, 2));

    static MethodHandle find(Callable<MethodHandle> search) {
        try {
            return search.call();
        } catch (Exception e) {
            System.out.println(e.getClass().getName());
            return null;
        }
    }

    static long direct(int i) throws Throwable {
        Scaled scaled = (Scaled) CREATE.invokeExact((short) i);
        SET.invokeExact(i / 2.0);
        return (long) VIRTUAL.invokeExact((Base) scaled, i) + (long) SPECIAL.invokeExact(scaled, -i) + (short) GET.invokeExact(scaled)
                + (int) LENGTH.invoke(i % 2 == 0 ? "text" : new StringBuilder("builder")) + (long) Scaled.shared
                + (long) DIVIDE.invoke(Integer.valueOf(i), (byte) 3);
    }

    static int relinked(int i) throws Throwable {
        return (int) RELINKED.invokeExact(i, 7) + (int) GUARDED.invokeExact();
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle swapped = MethodHandles.permuteArguments(DIVIDE, DIVIDE.type(), 1, 0);
        MethodHandle onError = MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, ArithmeticException.class);
        MethodHandle safe = MethodHandles.catchException(swapped, ArithmeticException.class, onError);
        MethodHandle filtered = MethodHandles.filterArguments(safe, 1, MethodHandles.insertArguments(DIVIDE, 1, -2));
        MethodHandle spread = filtered.asSpreader(int[].class, 2);
        long sum = 0;
        for (int i = 0; i < 6000; i++) {
            sum = sum * 31 + direct(i) + relinked(i) + (int) spread.invokeExact(new int[] {i % 5, i});
            if (i == 4000) {
                SITE.setTarget(safe);
            } else if (i == 5000) {
                SwitchPoint.invalidateAll(new SwitchPoint[] {POINT});
            }
        }
        System.out.println(sum);

        MethodHandle listOf = LOOKUP.findStatic(List.class, "of", methodType(List.class, Object[].class));
        System.out.println(listOf.invokeWithArguments(1, 'b', 3.0) + " " + LOOKUP.revealDirect(SPECIAL) + " " + LOOKUP.revealDirect(SET));
        System.out.println(MethodHandles.publicLookup().findVirtual(int[].class, "clone", methodType(Object.class))
                .invoke(new int[1]).getClass());
        try {
            System.out.println((long) DIVIDE.invokeExact(1, 1));
        } catch (WrongMethodTypeException e) {
            System.out.println(e.getMessage());
        }
        try {
            System.out.println((int) LENGTH.invokeExact((CharSequence) null));
        } catch (NullPointerException e) {
            System.out.println("null receiver");
        }
        find(() -> LOOKUP.findStatic(Math.class, "absent", methodType(void.class)));
        find(() -> LOOKUP.findGetter(Scaled.class, "factor", int.class));
        find(() -> LOOKUP.findGetter(String.class, "hash", int.class));
        find(() -> LOOKUP.findStatic(Base.class, "scale", methodType(long.class, int.class)));
        find(() -> LOOKUP.findStaticSetter(Integer.class, "MAX_VALUE", int.class));
    }
}
