package runtime;

import bytecode.ByteLoader;
import checks.Check;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import stressctl.Stresser;

/** A damaged class file is linked or refused with a LinkageError. It never brings the VM down. */
public final class MutatedClassFiles {
    /** Has no initializer, so linking it runs none of the damaged code. */
    public static final class Specimen implements Comparable<Specimen> {
        static final long CONSTANT = 1L << 40;

        private double weight;

        @Override
        public synchronized int compareTo(Specimen other) {
            try {
                Supplier<String> text = () -> "weight " + weight;
                return switch (text.get().length()) {
                    case 1, 2, 3 -> (int) (other.weight * CONSTANT);
                    default -> new int[2][3].length;
                };
            } catch (IllegalStateException | ArithmeticException refused) {
                return -1;
            } finally {
                weight++;
            }
        }
    }

    private MutatedClassFiles() {}

    private static String outcome(byte[] bytes) {
        try {
            ByteLoader loader = new ByteLoader();
            // Asking for the members links the class, without initializing it.
            loader.define(bytes).getDeclaredMethods();
            return "linked";
        } catch (LinkageError | SecurityException refused) {
            // The second is for damage that renames the class into a package of the JDK.
            return refused.getClass().getSimpleName();
        }
    }

    private static byte[] damage(byte[] original, Random random) {
        byte[] bytes = original.clone();
        for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
            bytes[random.nextInt(bytes.length)] += (byte) (random.nextBoolean() ? 1 : random.nextInt());
        }
        return bytes;
    }

    public static void main(String[] args) throws Throwable {
        byte[] original = ByteLoader.bytesOf(Specimen.class);
        Check.alike("linked", outcome(original), "the original");
        Map<String, Integer> outcomes = new TreeMap<>();
        new Stresser(1200).repeat(random -> {
            for (int i = 0; i < 500; i++) {
                outcomes.merge(outcome(damage(original, random)), 1, Integer::sum);
            }
            Check.alike("ClassFormatError", outcome(Arrays.copyOf(original, random.nextInt(original.length))),
                    "a truncated file");
        });
        System.out.println(outcomes);
        Check.that(
                outcomes.keySet().containsAll(List.of("ClassFormatError", "VerifyError")), "both stages refuse some");
    }
}
