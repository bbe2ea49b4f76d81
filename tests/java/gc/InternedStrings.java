package gc;

import checks.Await;
import checks.Check;
import checks.Together;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import stressctl.Stresser;

/** Threads that intern equal strings get one object, and the table lets go of those that nothing else holds. */
public final class InternedStrings {
    private static final int COUNT = 3000;

    private InternedStrings() {}

    private static List<WeakReference<String>> internInRace(long salt) throws Throwable {
        String[][] results = new String[Stresser.threads(3)][COUNT];
        Together.run(results.length,
                index -> Arrays.setAll(results[index], i -> (salt + (i % 2 == 0 ? ":" : "\u20ac") + i).intern()));
        System.gc();
        for (int i = 0; i < COUNT; i++) {
            String again = new String(results[0][i].toCharArray()).intern();
            for (String[] result : results) {
                Check.same(again, result[i], "an interned string");
            }
        }
        return Arrays.stream(results[0]).map(WeakReference::new).toList();
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(random -> {
            Await.cleared("interned strings that nothing holds are collected", internInRace(random.nextLong()));
            Check.same("a literal", new StringBuilder("a lit").append("eral").toString().intern(), "a literal");
        });
    }
}
