package mlvm;

import static java.lang.invoke.MethodType.methodType;

import checks.Check;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.WrongMethodTypeException;
import java.util.List;
import java.util.Random;
import stressctl.Stresser;

/** Between every two numeric types, a handle converts as a Java cast does, and asType allows only widening. */
public final class Conversions {
    private static final List<Class<?>> TYPES = List.of(
            byte.class, short.class, char.class, int.class, long.class, float.class, double.class);
    private static final double[] CORNERS = {Double.NaN, -0.0, 1e300, -1e300, 0x1p31, -0x1p63, 65535.9, -128.5};

    private Conversions() {}

    private static Object cast(Object value, Class<?> to) {
        Number number = value instanceof Character character ? Integer.valueOf(character) : (Number) value;
        return switch (to.getName()) {
            case "byte" -> (Object) number.byteValue();
            case "short" -> (Object) number.shortValue();
            case "char" -> (Object) (char) number.intValue();
            case "int" -> (Object) number.intValue();
            case "long" -> (Object) number.longValue();
            case "float" -> (Object) number.floatValue();
            default -> (Object) number.doubleValue();
        };
    }

    /** JLS 5.1.2. */
    private static boolean widens(Class<?> from, Class<?> to) {
        return from == to || to != char.class && TYPES.indexOf(from) < TYPES.indexOf(to);
    }

    private static Object anyNumber(Random random) {
        return switch (random.nextInt(3)) {
            case 0 -> (Object) CORNERS[random.nextInt(CORNERS.length)];
            case 1 -> (Object) (random.nextGaussian() * 1e5);
            default -> (Object) (random.nextLong() >> random.nextInt(64));
        };
    }

    private static void convert(Class<?> from, Class<?> to, Random random) throws Throwable {
        MethodType type = methodType(to, from);
        MethodHandle sink = MethodHandles.identity(to);
        MethodHandle castsArgument = MethodHandles.explicitCastArguments(sink, type);
        MethodHandle castsResult = MethodHandles.explicitCastArguments(MethodHandles.identity(from), type);
        for (int i = 0; i < 20; i++) {
            Object value = cast(anyNumber(random), from);
            Object expected = cast(value, to);
            Check.alike(expected, castsArgument.invoke(value), type);
            Check.alike(expected, castsResult.invoke(value), type);
            if (widens(from, to)) {
                Check.alike(expected, sink.asType(type).invoke(value), type);
                Check.alike(expected, sink.invoke(value), type);
            } else {
                Check.fails(WrongMethodTypeException.class, type, () -> sink.asType(type));
                Check.fails(ClassCastException.class, type, () -> sink.invoke(value));
            }
        }
        Check.fails(NullPointerException.class, "unboxing null", () -> sink.invoke((Object) null));
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(700).repeat(random -> {
            for (Class<?> from : TYPES) {
                for (Class<?> to : TYPES) {
                    convert(from, to, random);
                }
            }
        });
    }
}
