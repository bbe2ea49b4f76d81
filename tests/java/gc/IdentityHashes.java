package gc;

import checks.Check;
import checks.Garbage;
import checks.Together;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLongArray;
import stressctl.Stresser;

/** An identity hash is the same for every thread and for ever, whether the object is moved, locked or waited on. */
public final class IdentityHashes {
    private static final int COUNT = 5000;

    private final Object[] objects = new Object[COUNT];
    private final AtomicLongArray hashes = new AtomicLongArray(COUNT);

    private IdentityHashes(Random random) {
        Arrays.setAll(objects, i -> i % 2 == 0 ? new Object() : new byte[random.nextInt(i % 500 == 1 ? 100_000 : 40)]);
    }

    private void record(int i) {
        long marked = 1L << Integer.SIZE | Integer.toUnsignedLong(System.identityHashCode(objects[i]));
        long first = hashes.compareAndExchange(i, 0, marked);
        Check.equal(first == 0 ? marked : first, marked, "an object's hash");
    }

    private void visit(Random random) throws InterruptedException {
        for (int i = 0; i < COUNT; i++) {
            int way = random.nextInt(1000);
            if (way < 500) {
                record(i);
                continue;
            }
            synchronized (objects[i]) {
                if (way == 999) {
                    objects[i].wait(1);
                }
                record(i);
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1200);
        Garbage.during(stresser);
        stresser.repeat(random -> {
            IdentityHashes batch = new IdentityHashes(random);
            Together.run(Stresser.threads(3), index -> batch.visit(Stresser.random()));
            System.gc();
            batch.visit(random);
            long distinct = Arrays.stream(batch.objects).mapToInt(Object::hashCode).distinct().count();
            Check.that(distinct > COUNT * 0.99, "nearly all hashes differ");
        });
    }
}
