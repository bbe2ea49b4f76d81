package mlvm;

import static java.lang.invoke.MethodType.methodType;

import checks.Check;
import java.lang.invoke.CallSite;
import java.lang.invoke.LambdaConversionException;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.Random;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import stressctl.Stresser;

/** The metafactory, called by many threads at once, makes objects that capture, adapt and carry their markers. */
public final class LambdaFactories {
    interface Marker {}

    private static final Lookup LOOKUP = MethodHandles.lookup();
    private static final MethodHandle AFFINE = Handles.of(LambdaFactories.class, "affine");
    private static final MethodType ERASED = methodType(Object.class, Object.class);

    private LambdaFactories() {}

    static long affine(long factor, String offset, long x) {
        return factor * x + offset.length();
    }

    private static Object capture(CallSite factory, long factor) throws Throwable {
        return factory.getTarget().invoke(factor, "four");
    }

    private static void makeAndCall(Random random) throws Throwable {
        long factor = random.nextLong();
        MethodType primitive = methodType(long.class, long.class);
        LongUnaryOperator direct = (LongUnaryOperator) capture(LambdaMetafactory.metafactory(LOOKUP, "applyAsLong",
                methodType(LongUnaryOperator.class, long.class, String.class), primitive, AFFINE, primitive), factor);
        Object boxing =
                capture(LambdaMetafactory.altMetafactory(LOOKUP, "apply",
                        methodType(Function.class, long.class, String.class), ERASED, AFFINE,
                        methodType(Long.class, Integer.class), LambdaMetafactory.FLAG_MARKERS, 1, Marker.class),
                        factor);
        @SuppressWarnings("unchecked")
        Function<Object, Object> function = (Function<Object, Object>) boxing;
        Check.that(boxing instanceof Marker && boxing.getClass().isHidden(), "the class is hidden and has its marker");
        for (int x = 0; x < 300; x++) {
            Check.equal(factor * x + 4, direct.applyAsLong(x), "the primitive form");
            Check.alike(factor * x + 4, function.apply(x), "the boxing form");
        }
        Check.fails(ClassCastException.class, "an argument of another class", () -> function.apply("text"));
        Check.fails(LambdaConversionException.class, "a missing capture", () -> LambdaMetafactory.metafactory(
                LOOKUP, "applyAsLong", methodType(LongUnaryOperator.class, long.class), primitive, AFFINE, primitive));
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(800);
        stresser.spawn("factory", 2, LambdaFactories::makeAndCall);
        stresser.finish();
    }
}
