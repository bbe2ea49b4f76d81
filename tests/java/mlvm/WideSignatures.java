package mlvm;

import static java.lang.invoke.MethodType.methodType;

import bytecode.Indy;
import checks.Check;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import stressctl.Stresser;

/** Up to 240 slots of mixed arguments reach their places through invokedynamic and a permutation. */
public final class WideSignatures {
    private static MethodHandle target;

    private WideSignatures() {}

    static CallSite link(Lookup caller, String name, MethodType type) {
        return new ConstantCallSite(target);
    }

    private static Object anyValue(Random random) {
        return switch (random.nextInt(8)) {
            case 0 -> (Object) random.nextInt();
            case 1 -> (Object) random.nextLong();
            case 2 -> (Object) random.nextFloat();
            case 3 -> (Object) random.nextDouble();
            case 4 -> (Object) (byte) random.nextInt();
            case 5 -> (Object) (char) random.nextInt();
            case 6 -> (Object) random.nextBoolean();
            default -> Integer.toHexString(random.nextInt());
        };
    }

    private static MethodType taking(Object[] values) {
        return methodType(Object[].class, Arrays.stream(values).map(Object::getClass).toArray(Class<?>[]::new))
                .unwrap();
    }

    private static void shuffleAndCall(Random random) throws Throwable {
        int count = random.nextInt(random.nextInt(4) == 0 ? 121 : 20);
        Object[] values = Stream.generate(() -> anyValue(random)).limit(count).toArray();
        List<Integer> order = new ArrayList<>(IntStream.range(0, count).boxed().toList());
        Collections.shuffle(order, random);
        Object[] expected = order.stream().map(index -> values[index]).toArray();

        MethodHandle collector =
                MethodHandles.identity(Object[].class).asCollector(Object[].class, count).asType(taking(expected));
        target = MethodHandles.permuteArguments(
                collector, taking(values), order.stream().mapToInt(index -> index).toArray());
        MethodHandle site = new Indy(MethodHandles.lookup(), "link")
                .site("shuffle", taking(values))
                .asSpreader(Object[].class, count);
        for (int i = 0; i < 500; i++) {
            Check.alike(expected, (Object[]) site.invokeExact(values), "the arguments as they arrived");
        }
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1200).repeat(WideSignatures::shuffleAndCall);
    }
}
