package gc;

import checks.Await;
import checks.Check;
import java.lang.ref.Cleaner;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import stressctl.Stresser;

/** A finalizer runs once, on an intact object, even if it throws or resurrects. A cleaner runs only after that. */
public final class Finalizers {
    private static final int COUNT = 500;
    private static final Cleaner CLEANER = Cleaner.create();

    private final AtomicIntegerArray finalized = new AtomicIntegerArray(COUNT);
    private final AtomicIntegerArray finalizedWhenCleaned = new AtomicIntegerArray(COUNT);
    private final AtomicInteger cleaned = new AtomicInteger();
    private final Queue<Mortal> resurrected = new ConcurrentLinkedQueue<>();

    private final class Mortal {
        private final int[] id;

        Mortal(int id) {
            this.id = new int[] {id};
        }

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            finalized.incrementAndGet(id[0]);
            if (id[0] % 2 == 0) {
                resurrected.add(this);
            }
            if (id[0] % 3 == 0) {
                throw new IllegalStateException("the VM ignores this");
            }
        }
    }

    private Finalizers() {
        for (int i = 0; i < COUNT; i++) {
            int id = i;
            CLEANER.register(new Mortal(id), () -> {
                finalizedWhenCleaned.set(id, finalized.get(id));
                cleaned.incrementAndGet();
            });
        }
    }

    private void outlive() {
        Await.collecting("half are resurrected and the others cleaned",
                () -> resurrected.size() == COUNT / 2 && cleaned.get() >= COUNT / 2);
        System.gc();
        Check.equal(COUNT / 2, cleaned.get(), "objects cleaned while the resurrected ones live");
        Check.equal(COUNT / 2, resurrected.stream().map(mortal -> mortal.id[0]).distinct().count(),
                "intact resurrected objects");
        resurrected.clear();
        Await.collecting("the resurrected ones are cleaned", () -> cleaned.get() == COUNT);
        for (int id = 0; id < COUNT; id++) {
            Check.equal(1, finalized.get(id), "runs of a finalizer");
            Check.equal(1, finalizedWhenCleaned.get(id), "runs of a finalizer before the cleaner");
        }
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(random -> new Finalizers().outlive());
    }
}
