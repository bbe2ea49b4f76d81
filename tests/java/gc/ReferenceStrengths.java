package gc;

import checks.Await;
import checks.Check;
import checks.Garbage;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import stressctl.Stresser;

/** Of many references, exactly those whose referents are unreachable are cleared, and each is enqueued once. */
public final class ReferenceStrengths {
    private static final int COUNT = 2000;

    private final ReferenceQueue<Object> queue = new ReferenceQueue<>();
    private final Map<Reference<?>, Object> kept = new IdentityHashMap<>();
    private final Set<Reference<?>> doomed = new HashSet<>();

    private ReferenceStrengths(Random random) {
        for (int i = 0; i < COUNT; i++) {
            Object referent = new int[] {i};
            Reference<?> reference = random.nextBoolean() ? new WeakReference<>(referent, queue)
                    : new PhantomReference<>(referent, queue);
            if (random.nextBoolean()) {
                kept.put(reference, referent);
            } else if (random.nextInt(10) == 0) {
                // One that the program clears is never enqueued.
                reference.clear();
                kept.put(reference, null);
            } else {
                doomed.add(reference);
            }
        }
    }

    private boolean drain() {
        for (Reference<?> reference = queue.poll(); reference != null; reference = queue.poll()) {
            Check.that(doomed.remove(reference), "only a reference to an unreachable object is enqueued, and once");
            Check.that(reference.refersTo(null), "an enqueued reference is cleared");
        }
        return doomed.isEmpty();
    }

    @SuppressWarnings("unchecked")
    private void checkSurvivors() {
        kept.forEach((reference, referent) ->
                Check.that(((Reference<Object>) reference).refersTo(referent), "a reference follows its referent"));
    }

    private static void softKeepsWeak() {
        Reference<Object> soft = new SoftReference<>(new int[1]);
        Reference<Object> weak = new WeakReference<>(soft.get());
        System.gc();
        Object referent = soft.get();
        Check.that(weak.refersTo(referent), "a weak reference lasts as long as a soft one to the same object");
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(random -> {
            ReferenceStrengths references = new ReferenceStrengths(random);
            Garbage.allocate(random.nextInt(32 * 1024));
            references.checkSurvivors();
            Await.collecting("every reference to an unreachable object is enqueued", references::drain);
            references.checkSurvivors();
            softKeepsWeak();
        });
    }
}
