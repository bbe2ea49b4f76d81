package mlvm;

import static java.lang.invoke.MethodType.methodType;

import checks.Check;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.StringConcatFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import stressctl.Stresser;

/** Random recipes for string concatenation give what a StringBuilder gives. */
public final class ConcatenationRecipes {
    private static final char ARGUMENT = '\u0001';
    private static final char CONSTANT = '\u0002';

    private ConcatenationRecipes() {}

    private static Object anyValue(Random random) {
        Object[] choices = {
            random.nextInt(), random.nextLong(), Long.MIN_VALUE, random.nextGaussian(), random.nextBoolean(),
            (char) (' ' + random.nextInt(0x200)), "latin \u00e9", "wide \u4e16", List.of(1, 2), null,
        };
        return choices[random.nextInt(choices.length)];
    }

    private static void concatenate(Random random) throws Throwable {
        StringBuilder recipe = new StringBuilder();
        StringBuilder expected = new StringBuilder();
        List<Object> arguments = new ArrayList<>();
        List<Object> constants = new ArrayList<>();
        MethodType type = methodType(String.class);
        for (int parts = random.nextInt(12); parts > 0; parts--) {
            Object value = anyValue(random);
            expected.append(value);
            if (value == null || random.nextInt(4) > 0) {
                recipe.append(ARGUMENT);
                arguments.add(value);
                type = type.appendParameterTypes(
                        value == null || value instanceof List ? Object.class : value.getClass());
            } else if (random.nextBoolean()) {
                recipe.append(CONSTANT);
                constants.add(value);
            } else {
                recipe.append(value);
            }
        }
        MethodHandle concatenation = StringConcatFactory.makeConcatWithConstants(
                MethodHandles.lookup(), "concat", type.unwrap(), recipe.toString(), constants.toArray()).getTarget();
        for (int i = 0; i < 200; i++) {
            Check.alike(expected.toString(), concatenation.invokeWithArguments(arguments), type);
        }
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(ConcatenationRecipes::concatenate);
    }
}
