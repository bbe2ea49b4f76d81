package compiler;

import checks.Check;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import stressctl.Stresser;

/** Threads compute a known result while another throws code away, forces levels and collects, at random. */
public final class DeoptimizationStorm {
    private static final int SIZE = 300;

    private DeoptimizationStorm() {}

    static int[] shuffled(Random random) {
        int[] values = new int[SIZE];
        for (int i = 0; i < SIZE; i++) {
            int other = random.nextInt(i + 1);
            values[i] = values[other];
            values[other] = i;
        }
        return values;
    }

    static synchronized long square(int value) {
        if (value % 100 == 99) {
            throw new IllegalArgumentException();
        }
        return (long) value * value;
    }

    static long sumOfSquares(int[] values) {
        TreeMap<Integer, Long> squares = new TreeMap<>();
        for (int value : values) {
            try {
                squares.put(value, square(value));
            } catch (IllegalArgumentException refused) {
                squares.put(value, (long) Math.pow(value, 2));
            }
        }
        return squares.values().stream().mapToLong(square -> square).sum();
    }

    public static void main(String[] args) throws Throwable {
        List<Method> methods = Stream.of("shuffled", "square", "sumOfSquares")
                .map(name -> Jit.method(DeoptimizationStorm.class, name)).toList();
        Stresser stresser = new Stresser(1500);
        long expected = (SIZE - 1L) * SIZE * (2 * SIZE - 1) / 6;
        stresser.spawn("worker", 2, random -> Check.equal(expected, sumOfSquares(shuffled(random)), "the sum"));
        stresser.repeat(random -> {
            Method method = methods.get(random.nextInt(methods.size()));
            switch (random.nextInt(12)) {
                case 0 -> Jit.VM.deoptimizeAll();
                case 1, 2 -> Jit.VM.deoptimizeFrames(random.nextBoolean());
                case 3, 4 -> Jit.VM.deoptimizeMethod(method, random.nextBoolean());
                case 5 -> Jit.VM.clearMethodState(method);
                case 6 -> Jit.VM.youngGC();
                default -> Jit.VM.enqueueMethodForCompilation(method, 1 + random.nextInt(Jit.OPTIMIZED));
            }
            Thread.sleep(random.nextInt(10));
        });
    }
}
