package foreign;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import checks.Check;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReferenceArray;
import stressctl.Stresser;

/** Threads close shared arenas, at the same time too, while others read them. No reader sees freed memory. */
@SuppressWarnings("restricted")
public final class SharedArenaClosing {
    private static final long WORDS = 1 << 14;
    private static final AtomicReferenceArray<MemorySegment> OPEN = new AtomicReferenceArray<>(2);

    private SharedArenaClosing() {}

    private static void read(Random random) {
        MemorySegment segment = OPEN.get(random.nextInt(OPEN.length()));
        try {
            if (segment != null) {
                Check.equal(-WORDS, sum(segment), "the sum of an open segment");
            }
        } catch (IllegalStateException closed) {
            Check.that(!segment.scope().isAlive(), "only a closed segment refuses an access");
        }
    }

    private static long sum(MemorySegment segment) {
        long sum = 0;
        for (long i = 0; i < WORDS; i++) {
            sum += segment.getAtIndex(JAVA_LONG, i);
        }
        return sum;
    }

    /** The memory is wiped before it is freed, so that a late read is seen for certain. */
    private static void openAndClose(Random random) throws InterruptedException {
        try (Arena owner = Arena.ofConfined();
                Arena shared = Arena.ofShared()) {
            MemorySegment memory = owner.allocate(JAVA_LONG, WORDS).fill((byte) -1);
            OPEN.set(random.nextInt(OPEN.length()), memory.reinterpret(shared, closed -> memory.fill((byte) 0)));
            Thread.sleep(random.nextInt(3));
        }
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(2000);
        stresser.spawn("reader", 3, SharedArenaClosing::read);
        stresser.spawn("closer", 2, SharedArenaClosing::openAndClose);
        stresser.finish();
    }
}
