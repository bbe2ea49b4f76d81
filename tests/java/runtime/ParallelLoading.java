package runtime;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import checks.Check;
import checks.Together;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import stressctl.Stresser;

/** Threads that load a hierarchy from different ends get the same classes, and only one can define each name. */
public final class ParallelLoading {
    private static final int DEPTH = 20;
    private static final Map<String, byte[]> CHAIN = IntStream.range(0, DEPTH).boxed().collect(Collectors.toMap(
            i -> "Level" + i,
            i -> new ClassBuilder("Level" + i, i == 0 ? "java.lang.Object" : "Level" + (i - 1)).bytes()));

    private static final class ChainLoader extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = CHAIN.get(name);
            if (bytes == null) {
                throw new ClassNotFoundException(name);
            }
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    private ParallelLoading() {}

    private static void loadFromEveryEnd(int threads, Random random) throws Throwable {
        ClassLoader loader = new ChainLoader();
        int[] starts = random.ints(threads, 0, DEPTH).toArray();
        Together.run(threads, index -> {
            Class<?> type = Class.forName("Level" + starts[index], true, loader);
            for (int level = starts[index]; level >= 0; level--, type = type.getSuperclass()) {
                Check.same(loader.loadClass("Level" + level), type, "a superclass");
                Check.same(type.arrayType(), Class.forName("[LLevel" + level + ";", false, loader), "an array class");
            }
        });
    }

    private static void defineOneName(int threads) throws Throwable {
        ByteLoader loader = new ByteLoader();
        AtomicInteger refused = new AtomicInteger();
        Together.run(threads, index -> {
            try {
                Check.same(loader.define(CHAIN.get("Level0")), Class.forName("Level0", false, loader),
                        "the winner's class");
            } catch (LinkageError duplicate) {
                refused.incrementAndGet();
            }
        });
        Check.equal(threads - 1, refused.get(), "refused definitions");
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(random -> {
            loadFromEveryEnd(Stresser.threads(4), random);
            defineOneName(Stresser.threads(4));
        });
    }
}
