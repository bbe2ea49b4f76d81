package runtime;

import static bytecode.Opcode.NOP;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import checks.Check;
import java.util.ArrayList;
import java.util.List;
import stressctl.Stresser;

/** Classes that are kept run into MaxMetaspaceSize, with an error that names it. Many more fit if they are dropped. */
public final class MetaspaceLimit {
    /** Several times what the catalog's limit can hold. */
    private static final int TOO_MANY = 5000;

    private MetaspaceLimit() {}

    private static byte[] bulkyClass() {
        return new ClassBuilder("Bulky").staticMethod("idle", "()V", code -> {
            for (int i = 0; i < 30_000; i++) {
                code.op(NOP);
            }
        }).bytes();
    }

    private static int countThatFits(byte[] bytes) {
        List<Class<?>> kept = new ArrayList<>();
        try {
            while (kept.size() < TOO_MANY) {
                kept.add(new ByteLoader().define(bytes));
            }
        } catch (OutOfMemoryError full) {
            int count = kept.size();
            kept.clear();
            Check.that(full.getMessage().contains("Metaspace"), "the error names the metaspace");
            return count;
        }
        throw new AssertionError(TOO_MANY + " classes fitted, so the limit is not kept");
    }

    private static void defineAgainAndAgain(byte[] bytes) {
        ByteLoader loader = new ByteLoader();
        loader.define(bytes);
        for (int i = 0; i < TOO_MANY; i++) {
            Check.fails(LinkageError.class, "a second definition", () -> loader.define(bytes));
        }
    }

    private static void keepDeepArrays() {
        byte[] bytes = new ClassBuilder("Element").bytes();
        List<Class<?>> kept = new ArrayList<>();
        while (kept.size() < TOO_MANY / 5) {
            kept.add(new ByteLoader().define(bytes));
        }
        Check.fails(OutOfMemoryError.class, "array classes that are kept", () -> {
            try {
                for (int depth = 1; depth < 256; depth++) {
                    for (int i = 0; i < kept.size(); i++) {
                        kept.set(i, kept.get(i).arrayType());
                    }
                }
            } finally {
                kept.clear();
            }
        });
    }

    public static void main(String[] args) throws Throwable {
        byte[] bytes = bulkyClass();
        defineAgainAndAgain(bytes);
        keepDeepArrays();
        new Stresser(500).repeat(random -> {
            int fitted = countThatFits(bytes);
            Check.that(fitted > 20, "a fair number of classes fit");
            for (int i = 0; i < 3 * fitted; i++) {
                Check.alike("Bulky", new ByteLoader().define(bytes).getName(), "a class that is dropped at once");
            }
        });
    }
}
